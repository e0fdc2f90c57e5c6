/* Standard input, output and error, whatever state the program's parent left them in. */
#pragma once

/*
 * For the start of main(). A closed stream's number would go to the next file or socket, which
 * would then get what is printed. This keeps the number, and using the stream still fails. A write
 * to a broken pipe, or past the limit on a file's size, fails too, and does not end the program.
 */
void streams_guard(void);
