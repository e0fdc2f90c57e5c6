/* What the plots are drawn with: a card with its own background, in a light and a dark palette. */
#pragma once

#include <stdio.h>

enum {
    SVG_WIDTH = 760,
    SVG_MARGIN = 24,
    SVG_COLOURS = 5, /* the classes c0 to c4 */
};

/* Maps values to pixels. */
struct axis {
    double low, high, from_px, to_px;
};

void svg_begin(FILE *out, int height, const char *title, const char *subtitle);

/* `note` goes along the bottom. */
void svg_end(FILE *out, int height, const char *note);

/* `classes` may have "soft", "bold", "middle", "end" and a colour. The text is escaped. */
__attribute__((format(printf, 5, 6))) void svg_text(FILE *out, double x, double y,
                                                    const char *classes, const char *format, ...);

/* `classes` may have "grid", "dashed" and a colour. */
void svg_line(FILE *out, double x1, double y1, double x2, double y2, const char *classes);

/* `classes` may have "hollow" and a colour. */
void svg_dot(FILE *out, double x, double y, const char *classes);
void svg_box(FILE *out, double x, double y, double width, double height, const char *classes);

/* A logarithmic axis that takes in these two, both positive, and ends on 1, 2 or 5 times ten's
 * powers. */
struct axis svg_log_axis(double least, double most, double from_px, double to_px);
double svg_place(const struct axis *axis, double value);

/* The grid, its numbers, and the axes' names. */
void svg_grid(FILE *out, const struct axis *x, const struct axis *y, const char *x_name,
              const char *y_name);
