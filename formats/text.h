/* Lines and words of a text file in memory, which need not end in a NUL. */
#pragma once
#include "model/error.h"

struct tsu_span {
    const char *at;
    size_t size;
};

/* For a "%.*s", cut to a length that suits a message. */
#define TSU_SPAN_ARGS(span) (int)((span).size < 40 ? (span).size : 40), (span).at

struct tsu_lines {
    struct tsu_span rest;
    int number; /* of the last line taken, from 1 */
};

/* Skips a byte order mark, and refuses what is not text. */
bool tsu_lines_open(struct tsu_span file, struct tsu_lines *lines, struct tsu_error *err);

/* The next line that has a word, up to any comment: a word that starts with ; or #. Lines end in LF, CRLF or CR. */
bool tsu_next_line(struct tsu_lines *lines, struct tsu_span *line);

/* Takes the next word off the front. */
bool tsu_next_word(struct tsu_span *rest, struct tsu_span *word);

bool tsu_span_is(struct tsu_span span, const char *text); /* in either case */
bool tsu_span_starts(struct tsu_span span, const char *bytes);

/* Accepts only a whole word that is a decimal number. */
bool tsu_span_number(struct tsu_span word, double *number);
