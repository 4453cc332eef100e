/*
 * `tagent run` loads the agent with -Xrun where a JVM may dump a class archive, because such a JVM refuses to start
 * with -agentpath. HotSpot looks up JVM_OnLoad for that option, and treats a library without one as a normal agent. So
 * this library has one only in a JVM that dumps, where it does nothing but say so.
 */
#pragma once

/* In Agent_OnLoad: takes the library's folder out of sun.boot.library.path again, if -Xrun found it there. */
void xrun_restore_path(void);
