//! Points, and the outlines of nodes.

use std::fmt;
use std::ops::{Add, Mul, Sub};

use tazo_frontend::layout::{self, Outline};

use super::caption::Caption;

/// How far the point of a hexagon, or of a signal, sticks out.
const POINT: f64 = 14.0;

/// A place or a size, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// The outline of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Rectangle,
    Rounded,
    Circle,
    /// A circle around a dot.
    Bullseye,
    /// A circle around a cross.
    Crossed,
    Diamond,
    /// A diamond stretched around a question.
    Hexagon,
    Bar,
    /// Pointed at the right.
    Send,
    /// Notched at the left.
    Accept,
    Hourglass,
}

impl Shape {
    /// The shape's size around a caption. The small shapes hold none.
    pub fn size(self, caption: &Caption) -> Point {
        let padded = |x: f64| Point::new((caption.width() + x).max(64.0), caption.height() + 16.0);
        match self {
            Self::Rectangle | Self::Rounded => padded(26.0),
            Self::Hexagon | Self::Send | Self::Accept => padded(16.0 + 2.0 * POINT),
            Self::Circle | Self::Bullseye | Self::Crossed => Point::new(22.0, 22.0),
            Self::Diamond => Point::new(30.0, 26.0),
            Self::Hourglass => Point::new(22.0, 28.0),
            Self::Bar => Point::new(110.0, 6.0),
        }
    }

    /// How far from the shape's centre a line may meet its top or bottom.
    pub fn reach(self, size: Point) -> f64 {
        match self {
            Self::Circle | Self::Bullseye | Self::Crossed | Self::Hourglass => 7.0,
            Self::Diamond => 9.0,
            _ => size.x / 2.0 - POINT,
        }
    }

    /// The form of the shape's top and bottom, where links end.
    pub fn silhouette(self) -> Outline {
        match self {
            Self::Circle | Self::Bullseye | Self::Crossed => Outline::Ellipse,
            Self::Diamond => Outline::Diamond,
            _ => Outline::Rectangle,
        }
    }

    /// SVG path data.
    pub fn outline(self, centre: Point, size: Point) -> String {
        let (x, y) = (size.x / 2.0, size.y / 2.0);
        let at = |x, y| centre + Point::new(x, y);
        let polygon = |corners: &[(f64, f64)]| {
            let corners: Vec<_> = corners.iter().map(|&(x, y)| at(x, y).to_string()).collect();
            format!("M{}Z", corners.join("L"))
        };
        let inner = x - POINT;
        match self {
            Self::Rectangle | Self::Bar => polygon(&[(-x, -y), (x, -y), (x, y), (-x, y)]),
            Self::Diamond => polygon(&[(-x, 0.0), (0.0, -y), (x, 0.0), (0.0, y)]),
            Self::Hourglass => polygon(&[(-x, -y), (x, -y), (-x, y), (x, y)]),
            Self::Send => polygon(&[(-x, -y), (inner, -y), (x, 0.0), (inner, y), (-x, y)]),
            Self::Accept => polygon(&[(-x, -y), (x, -y), (x, y), (-x, y), (-inner, 0.0)]),
            Self::Hexagon => {
                let [left, right] = [-inner, inner];
                polygon(&[
                    (-x, 0.0),
                    (left, -y),
                    (right, -y),
                    (x, 0.0),
                    (right, y),
                    (left, y),
                ])
            }
            Self::Circle | Self::Bullseye => circle(centre, x),
            Self::Crossed => {
                let arm = x * std::f64::consts::FRAC_1_SQRT_2;
                let bar = |y: f64| format!("M{}L{}", at(-arm, -y), at(arm, y));
                circle(centre, x) + &bar(arm) + &bar(-arm)
            }
            Self::Rounded => {
                let (width, height) = (size.x - 24.0, size.y - 24.0);
                format!(
                    "M{}h{width:.1}q12,0 12,12v{height:.1}q0,12 -12,12\
                     h-{width:.1}q-12,0 -12,-12v-{height:.1}q0,-12 12,-12Z",
                    at(12.0 - x, -y)
                )
            }
        }
    }

    /// Path data for what is solid inside it.
    pub fn solid(self, centre: Point, size: Point) -> String {
        match self {
            Self::Bullseye => circle(centre, size.x * 0.3),
            _ => String::new(),
        }
    }
}

fn circle(centre: Point, radius: f64) -> String {
    let [left, right] = [-radius, radius].map(|x| centre + Point::new(x, 0.0));
    let arc = format!("A{radius:.1},{radius:.1} 0 1 0 ");
    format!("M{left}{arc}{right}{arc}{left}Z")
}

impl Point {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    pub fn length(self) -> f64 {
        self.x.hypot(self.y)
    }

    /// Half the distance to another point.
    pub fn half_way(self, other: Self) -> f64 {
        (other - self).length() / 2.0
    }

    /// The point this far from it in the direction of another.
    pub fn towards(self, other: Self, distance: f64) -> Self {
        self + (other - self) * (distance / (other - self).length().max(f64::EPSILON))
    }
}

impl From<layout::Point> for Point {
    fn from(point: layout::Point) -> Self {
        Self::new(point.x, point.y)
    }
}

impl From<Point> for layout::Point {
    fn from(point: Point) -> Self {
        Self::new(point.x, point.y)
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1},{:.1}", self.x, self.y)
    }
}
