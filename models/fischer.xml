<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE nta PUBLIC '-//Uppaal Team//DTD Flat System 1.1//EN' 'http://www.it.uu.se/research/group/darts/uppaal/flat-1_2.dtd'>
<nta>
	<declaration>// Fischer's mutual exclusion: N processes, one shared variable, and no atomic test-and-set.
const int N = 6;
// Writing to owner takes at most this long.
const int K = 10;
typedef int[1, N] process_t;

int[0, N] owner;</declaration>
	<template>
		<name x="5" y="5">P</name>
		<parameter>const process_t id</parameter>
		<declaration>clock x;</declaration>
		<location id="id0" x="0" y="0">
			<name x="-12" y="-38">idle</name>
		</location>
		<location id="id1" x="272" y="0">
			<name x="248" y="-55">request</name>
			<label kind="invariant" x="248" y="-38">x &lt;= K</label>
		</location>
		<location id="id2" x="272" y="204">
			<name x="258" y="226">wait</name>
		</location>
		<location id="id3" x="0" y="204">
			<name x="-24" y="226">critical</name>
		</location>
		<init ref="id0"/>
		<transition>
			<source ref="id0"/>
			<target ref="id1"/>
			<label kind="guard" x="94" y="-42">owner == 0</label>
			<label kind="assignment" x="94" y="-25">x = 0</label>
		</transition>
		<transition>
			<source ref="id1"/>
			<target ref="id2"/>
			<label kind="assignment" x="119" y="94">owner = id, x = 0</label>
			<nail x="246" y="68"/>
			<nail x="246" y="136"/>
		</transition>
		<transition>
			<source ref="id2"/>
			<target ref="id1"/>
			<label kind="guard" x="332" y="85">owner == 0</label>
			<label kind="assignment" x="332" y="102">x = 0</label>
			<nail x="323" y="136"/>
			<nail x="323" y="68"/>
		</transition>
		<transition>
			<source ref="id2"/>
			<target ref="id3"/>
			<label kind="guard" x="60" y="178">x &gt; K &amp;&amp; owner == id</label>
		</transition>
		<transition>
			<source ref="id3"/>
			<target ref="id0"/>
			<label kind="assignment" x="-78" y="94">owner = 0</label>
		</transition>
	</template>
	<system>system P;</system>
	<queries>
		<query>
			<formula>A[] forall (i : process_t) forall (j : process_t) P(i).critical &amp;&amp; P(j).critical imply i == j</formula>
			<comment>Mutual exclusion.</comment>
		</query>
		<query>
			<formula>E&lt;&gt; P(1).critical</formula>
			<comment>A process can enter its critical section.</comment>
		</query>
		<query>
			<formula>A[] not deadlock</formula>
			<comment>Some process can always move.</comment>
		</query>
		<query>
			<formula>P(1).request --&gt; P(1).wait</formula>
			<comment>A request is always written.</comment>
		</query>
	</queries>
</nta>
