<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE nta PUBLIC '-//Uppaal Team//DTD Flat System 1.1//EN' 'http://www.it.uu.se/research/group/darts/uppaal/flat-1_2.dtd'>
<nta>
	<declaration>// N trains share one stretch of single track. A gate admits them in the order they announced themselves.
const int N = 4;
typedef int[0, N - 1] train_t;

chan announce[N], halt[N], proceed[N], leave;</declaration>
	<template>
		<name x="5" y="5">Train</name>
		<parameter>const train_t id</parameter>
		<declaration>clock x;</declaration>
		<location id="id0" x="0" y="0">
			<name x="-12" y="-38">Far</name>
		</location>
		<location id="id1" x="0" y="170">
			<name x="-80" y="153">Near</name>
			<label kind="invariant" x="-80" y="170">x &lt;= 12</label>
		</location>
		<location id="id2" x="0" y="340">
			<name x="-22" y="362">Halted</name>
		</location>
		<location id="id3" x="340" y="340">
			<name x="364" y="323">Starting</name>
			<label kind="invariant" x="364" y="340">x &lt;= 9</label>
		</location>
		<location id="id4" x="340" y="170">
			<name x="364" y="153">Crossing</name>
			<label kind="invariant" x="364" y="170">x &lt;= 6</label>
		</location>
		<init ref="id0"/>
		<transition>
			<source ref="id0"/>
			<target ref="id1"/>
			<label kind="synchronisation" x="-102" y="60">announce[id]!</label>
			<label kind="assignment" x="-102" y="77">x = 0</label>
		</transition>
		<transition>
			<source ref="id1"/>
			<target ref="id4"/>
			<label kind="guard" x="145" y="178">x &gt;= 8</label>
			<label kind="assignment" x="145" y="195">x = 0</label>
		</transition>
		<transition>
			<source ref="id1"/>
			<target ref="id2"/>
			<label kind="guard" x="-68" y="238">x &lt;= 4</label>
			<label kind="synchronisation" x="-68" y="255">halt[id]?</label>
		</transition>
		<transition>
			<source ref="id2"/>
			<target ref="id3"/>
			<label kind="synchronisation" x="128" y="348">proceed[id]?</label>
			<label kind="assignment" x="128" y="365">x = 0</label>
		</transition>
		<transition>
			<source ref="id3"/>
			<target ref="id4"/>
			<label kind="guard" x="350" y="238">x &gt;= 5</label>
			<label kind="assignment" x="350" y="255">x = 0</label>
		</transition>
		<transition>
			<source ref="id4"/>
			<target ref="id0"/>
			<label kind="guard" x="145" y="-42">x &gt;= 2</label>
			<label kind="synchronisation" x="145" y="-25">leave!</label>
			<nail x="340" y="0"/>
		</transition>
	</template>
	<template>
		<name x="5" y="5">Gate</name>
		<declaration>// Each train's place in the queue: 1 owns the track, and 0 is not queued.
int[0, N] place[N];
int[0, N] queued;

void join(train_t train) {
    queued++;
    place[train] = queued;
}

void advance() {
    for (train : train_t) {
        if (place[train] &gt; 0) place[train]--;
    }
    queued--;
}</declaration>
		<location id="id5" x="0" y="0">
			<name x="-58" y="-9">Free</name>
		</location>
		<location id="id6" x="340" y="0">
			<name x="322" y="-38">Taken</name>
		</location>
		<location id="id7" x="680" y="0">
			<name x="704" y="-9">Halting</name>
			<committed/>
		</location>
		<location id="id8" x="340" y="238">
			<name x="308" y="260">Handover</name>
			<committed/>
		</location>
		<init ref="id5"/>
		<transition>
			<source ref="id5"/>
			<target ref="id6"/>
			<label kind="select" x="119" y="-59">t : train_t</label>
			<label kind="synchronisation" x="119" y="-42">announce[t]?</label>
			<label kind="assignment" x="119" y="-25">join(t)</label>
		</transition>
		<transition>
			<source ref="id6"/>
			<target ref="id7"/>
			<label kind="select" x="467" y="-110">t : train_t</label>
			<label kind="synchronisation" x="467" y="-93">announce[t]?</label>
			<label kind="assignment" x="467" y="-76">join(t)</label>
			<nail x="425" y="-51"/>
			<nail x="595" y="-51"/>
		</transition>
		<transition>
			<source ref="id7"/>
			<target ref="id6"/>
			<label kind="select" x="459" y="59">t : train_t</label>
			<label kind="guard" x="459" y="76">place[t] == queued</label>
			<label kind="synchronisation" x="459" y="93">halt[t]!</label>
			<nail x="595" y="51"/>
			<nail x="425" y="51"/>
		</transition>
		<transition>
			<source ref="id6"/>
			<target ref="id8"/>
			<label kind="synchronisation" x="221" y="102">leave?</label>
			<label kind="assignment" x="221" y="119">advance()</label>
			<nail x="298" y="68"/>
			<nail x="298" y="170"/>
		</transition>
		<transition>
			<source ref="id8"/>
			<target ref="id6"/>
			<label kind="select" x="391" y="136">t : train_t</label>
			<label kind="guard" x="391" y="153">place[t] == 1</label>
			<label kind="synchronisation" x="391" y="170">proceed[t]!</label>
			<nail x="382" y="170"/>
			<nail x="382" y="85"/>
		</transition>
		<transition>
			<source ref="id8"/>
			<target ref="id5"/>
			<label kind="guard" x="128" y="246">queued == 0</label>
			<nail x="0" y="238"/>
		</transition>
	</template>
	<system>system Train, Gate;</system>
	<queries>
		<query>
			<formula>A[] forall (i : train_t) forall (j : train_t) Train(i).Crossing &amp;&amp; Train(j).Crossing imply i == j</formula>
			<comment>At most one train is on the single track.</comment>
		</query>
		<query>
			<formula>E&lt;&gt; Train(0).Crossing &amp;&amp; forall (i : train_t) i == 0 || Train(i).Halted</formula>
			<comment>One train can cross while all the others wait.</comment>
		</query>
		<query>
			<formula>A[] not deadlock</formula>
			<comment>The railway never gets stuck.</comment>
		</query>
		<query>
			<formula>Train(0).Near --&gt; Train(0).Crossing</formula>
			<comment>A train that approaches gets across.</comment>
		</query>
		<query>
			<formula>sup{Train(0).Halted}: Train(0).x</formula>
			<comment>The longest wait, from announcing to being let through.</comment>
		</query>
	</queries>
</nta>
