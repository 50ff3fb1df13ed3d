/* Spaces in users' text. Unicode's count too, since text pasted from a web page has no-break spaces. */
#ifndef OPFUZZ_BASE_SPACES_H
#define OPFUZZ_BASE_SPACES_H

/* Removes them from both ends, in place, and returns `text`. */
char *spaces_trim(char *text);

/* Ends `text` after its first word, and returns the rest, trimmed. */
char *spaces_split(char *text);

#endif
