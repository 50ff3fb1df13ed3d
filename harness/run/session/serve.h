/* The worker's side of a session. */
#ifndef OPFUZZ_RUN_SESSION_SERVE_H
#define OPFUZZ_RUN_SESSION_SERVE_H

/* Checks the cases that the parent sends, until it closes the channel. Returns the worker's exit status. */
int session_serve(void);

#endif
