//! What a vertex looks like, by the names that draw.io's libraries give their shapes.

use super::cell::Style;
use crate::uml::Bounds;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// A rectangle with square corners: an action or an object.
    Square,
    /// A rounded rectangle, or another of the shapes of a step.
    Rounded,
    /// A step that runs another activity.
    Call,
    State,
    /// A start, an end, a connector or a step, as its arrows and its text show.
    Ellipse,
    /// A flowchart's start or end, which people also use for steps.
    Terminator,
    Start,
    End,
    FlowEnd,
    Connector,
    Diamond,
    Bar,
    Send,
    Accept,
    Hourglass,
    /// A document or a store.
    Data,
    Pin,
    Note,
    Text,
    Lane,
    Class,
    /// The border of a diagram, with its title.
    Frame,
    /// What holds other shapes, and has no meaning of its own.
    Group,
    Lifeline,
    /// A shape of no activity, state or class diagram.
    Foreign,
}

/// The thickest rectangle that is a bar, in pixels.
const BAR: f64 = 20.0;

impl Form {
    pub fn of(style: &Style, bounds: Bounds, has_text: bool) -> Self {
        let (width, height) = (bounds.width(), bounds.height());
        let (short, long) = (width.min(height), width.max(height));
        let is_thin = long >= 3.0 * short && short <= if has_text { BAR / 2.0 } else { BAR };
        let is_none = |key| style.is(key, "none");
        match Self::named(style) {
            Self::Square if is_none("strokeColor") && is_none("fillColor") => Self::Text,
            Self::Square if is_thin => Self::Bar,
            Self::Square if style.is("rounded", "1") => Self::Rounded,
            Self::Lane if style.is("swimlaneHead", "0") && !has_text => Self::Group,
            form => form,
        }
    }

    fn named(style: &Style) -> Self {
        match style.shape() {
            "" | "rect" | "rectangle" | "label" | "ext" | "basic.rect" => Self::Square,
            "flowchart.process"
            | "parallelogram"
            | "flowchart.data"
            | "trapezoid"
            | "hexagon"
            | "flowchart.preparation"
            | "manualInput"
            | "flowchart.manual_input"
            | "flowchart.manual_operation"
            | "display"
            | "flowchart.display"
            | "step"
            | "uml25.action"
            | "sysml.isControl"
            | "sysml.objFlowL"
            | "sysml.objFlowR"
            | "sysml.actParamNode"
            | "sysml.isStream"
            | "sysml.isActStream" => Self::Rounded,
            "process"
            | "flowchart.predefined_process"
            | "sysml.callBehAct"
            | "uml25.behaviorAction" => Self::Call,
            "umlState" | "sysml.compState" => Self::State,
            "ellipse"
            | "doubleEllipse"
            | "basic.arc"
            | "flowchart.start_1"
            | "flowchart.start_2"
            | "flowchart.on-page_reference" => Self::Ellipse,
            "waypoint" => Self::Ellipse,
            // draw.io's own templates of activities end on BPMN's end event.
            "bpmn.terminate" => Self::End,
            "bpmn.shape" | "bpmn.event" if style.is("outline", "end") => Self::End,
            "flowchart.terminator" => Self::Terminator,
            "startState" => Self::Start,
            "endState" | "sysml.actFinal" => Self::End,
            "sumEllipse" | "sysml.flowFinal" | "flowchart.or" => Self::FlowEnd,
            "offPageConnector" | "flowchart.off-page_reference" => Self::Connector,
            "rhombus" | "flowchart.decision" => Self::Diamond,
            "line" => Self::Bar,
            "sysml.sendSigAct" => Self::Send,
            "sysml.accEvent" => Self::Accept,
            // The UML library's signals are a ribbon with a point, or with a notch.
            "infographic.ribbonSimple" if style.is("notch1", "0") => Self::Send,
            "infographic.ribbonSimple" if style.is("notch2", "0") => Self::Accept,
            "collate" | "flowchart.collate" | "sysml.timeEvent" => Self::Hourglass,
            "document"
            | "flowchart.document"
            | "flowchart.document2"
            | "flowchart.multi-document"
            | "cylinder"
            | "cylinder2"
            | "cylinder3"
            | "datastore"
            | "dataStorage"
            | "flowchart.database"
            | "flowchart.stored_data"
            | "flowchart.direct_data"
            | "internalStorage"
            | "flowchart.internal_storage" => Self::Data,
            "uml25.inputPin" => Self::Pin,
            "note" | "note2" | "callout" | "flowchart.annotation_1" | "flowchart.annotation_2" => {
                Self::Note
            }
            "text" | "edgeLabel" => Self::Text,
            "swimlane" | "tableRow" => Self::Lane,
            "umlFrame" | "sysml.package" => Self::Frame,
            "group" | "table" | "partialRectangle" => Self::Group,
            "umlLifeline" => Self::Lifeline,
            _ => Self::Foreign,
        }
    }

    /// Whether the form is that of a step, which holds a text.
    pub fn is_box(self) -> bool {
        matches!(
            self,
            Self::Square | Self::Rounded | Self::Call | Self::State
        )
    }

    /// Whether the form is a circle, or a mark in one.
    pub fn is_round(self) -> bool {
        matches!(self, Self::Ellipse | Self::Start | Self::End)
    }

    /// Whether a vertex of this form is a node when an arrow meets it.
    pub fn is_node(self) -> bool {
        use Form::*;
        !matches!(self, Note | Lane | Class | Frame | Group | Lifeline)
    }
}
