<?xml version="1.0" encoding="windows-1252"?>
<xmi:XMI xmi:version="2.1" xmlns:xmi="http://schema.omg.org/spec/XMI/2.1" xmlns:uml="http://schema.omg.org/spec/UML/2.1">
  <xmi:Documentation exporter="Enterprise Architect" exporterVersion="6.5"/>
  <uml:Model xmi:type="uml:Model" name="EA_Model">
    <packagedElement xmi:type="uml:Package" xmi:id="k" name="Pay bill">
      <packagedElement xmi:type="uml:Activity" xmi:id="a" name="EA_Activity1">
        <group xmi:type="uml:ActivityPartition" xmi:id="l1" name="User"><node xmi:idref="f"/></group>
        <group xmi:type="uml:ActivityPartition" xmi:id="l2" name="System"><node xmi:idref="p"/></group>
        <node xmi:type="uml:InitialNode" xmi:id="i" name="Initial"><outgoing xmi:idref="e1"/></node>
        <node xmi:type="uml:Action" xmi:id="f" name="find caf&#233; bill"/>
        <node xmi:type="uml:DecisionNode" xmi:id="d" name="due?"/>
        <node xmi:type="uml:ActivityFinalNode" xmi:id="e" name="Final"/>
        <edge xmi:type="uml:ControlFlow" xmi:id="e1" source="i" target="f"/>
        <edge xmi:type="uml:ControlFlow" xmi:id="e2" source="f" target="d"/>
        <edge xmi:type="uml:ControlFlow" xmi:id="e3" source="d" target="p">
          <guard xmi:type="uml:OpaqueExpression" xmi:id="gyes" body="yes"/>
        </edge>
        <edge xmi:type="uml:ControlFlow" xmi:id="e4" source="d" target="e">
          <guard xmi:type="uml:OpaqueExpression" xmi:id="gno" body="no"/>
        </edge>
        <edge xmi:type="uml:ControlFlow" xmi:id="e5" source="p" target="e"/>
      </packagedElement>
      <packagedElement xmi:type="uml:Activity" xmi:id="p" name="update bill"/>
      <packagedElement xmi:type="uml:Class" xmi:id="c" name="Bill">
        <ownedAttribute xmi:type="uml:Property" xmi:id="t" name="total"><type xmi:idref="EAJava_Integer"/></ownedAttribute>
      </packagedElement>
    </packagedElement>
  </uml:Model>
  <xmi:Extension extender="Enterprise Architect">
    <elements>
      <element xmi:idref="p" xmi:type="uml:Activity" name="update bill">
        <properties stereotype="audited"/>
        <links><ControlFlow xmi:id="e5" start="p" end="e"/></links>
      </element>
    </elements>
  </xmi:Extension>
</xmi:XMI>
