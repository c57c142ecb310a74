<?xml version="1.0" encoding="UTF-8"?>
<XMI xmi.version="1.1" xmlns:UML="org.omg.xmi.namespace.UML">
  <XMI.header><XMI.documentation><XMI.exporter>Jomt XMI writer</XMI.exporter></XMI.documentation></XMI.header>
  <XMI.content>
    <UML:Model xmi.id="m" name="shop"><UML:Namespace.ownedElement>
      <UML:Stereotype xmi.id="s" name="audited"/>
      <UML:Stereotype xmi.id="no" name="no"/>
      <UML:Package xmi.id="j" name="java">
        <UML:Namespace.ownedElement><UML:Class xmi.id="int" name="Integer"/></UML:Namespace.ownedElement>
      </UML:Package>
      <UML:Class xmi.id="c" name="Bill"><UML:Classifier.feature>
        <UML:Attribute xmi.id="t" name="total">
          <UML:StructuralFeature.type><UML:Classifier xmi.idref="int"/></UML:StructuralFeature.type>
        </UML:Attribute>
        <UML:Operation xmi.id="o" name="pay"/>
      </UML:Classifier.feature></UML:Class>
      <UML:ActivityGraph xmi.id="a" name="Pay+bill">
        <UML:StateMachine.top><UML:CompositeState xmi.id="top"><UML:CompositeState.subvertex>
          <UML:Pseudostate xmi.id="i" kind="initial"/>
          <UML:ActionState xmi.id="f" name="find+caf%C3%A9+bill"/>
          <UML:Pseudostate xmi.id="d" name="due?" kind="junction"/>
          <UML:ActionState xmi.id="p" name="update+bill">
            <UML:ModelElement.stereotype><UML:Stereotype xmi.idref="s"/></UML:ModelElement.stereotype>
          </UML:ActionState>
          <UML:FinalState xmi.id="e"/>
        </UML:CompositeState.subvertex></UML:CompositeState></UML:StateMachine.top>
        <UML:StateMachine.transitions>
          <UML:Transition xmi.id="e1">
            <UML:Transition.source><UML:StateVertex xmi.idref="i"/></UML:Transition.source>
            <UML:Transition.target><UML:StateVertex xmi.idref="f"/></UML:Transition.target>
          </UML:Transition>
          <UML:Transition xmi.id="e2">
            <UML:Transition.source><UML:StateVertex xmi.idref="f"/></UML:Transition.source>
            <UML:Transition.target><UML:StateVertex xmi.idref="d"/></UML:Transition.target>
          </UML:Transition>
          <UML:Transition xmi.id="e3">
            <UML:Transition.source><UML:StateVertex xmi.idref="d"/></UML:Transition.source>
            <UML:Transition.target><UML:StateVertex xmi.idref="p"/></UML:Transition.target>
            <UML:Transition.guard><UML:Guard xmi.id="g">
              <UML:Guard.expression><UML:BooleanExpression body="yes"/></UML:Guard.expression>
            </UML:Guard></UML:Transition.guard>
          </UML:Transition>
          <UML:Transition xmi.id="e4">
            <UML:Transition.source><UML:StateVertex xmi.idref="d"/></UML:Transition.source>
            <UML:Transition.target><UML:StateVertex xmi.idref="e"/></UML:Transition.target>
            <UML:ModelElement.stereotype><UML:Stereotype xmi.idref="no"/></UML:ModelElement.stereotype>
          </UML:Transition>
          <UML:Transition xmi.id="e5">
            <UML:Transition.source><UML:StateVertex xmi.idref="p"/></UML:Transition.source>
            <UML:Transition.target><UML:StateVertex xmi.idref="e"/></UML:Transition.target>
          </UML:Transition>
        </UML:StateMachine.transitions>
        <UML:ActivityGraph.partition>
          <UML:Partition xmi.id="lUser" name="User">
            <UML:Partition.contents><UML:ModelElement xmi.idref="f"/></UML:Partition.contents>
          </UML:Partition>
          <UML:Partition xmi.id="lSystem" name="System">
            <UML:Partition.contents><UML:ModelElement xmi.idref="p"/></UML:Partition.contents>
          </UML:Partition>
        </UML:ActivityGraph.partition>
      </UML:ActivityGraph>
    </UML:Namespace.ownedElement></UML:Model>
  </XMI.content>
</XMI>
