#include "bench/suite/svg.h"

#include <math.h>
#include <stdarg.h>

#include "bench/grouped.h"
#include "protocol/base/common.h"

#define LEAST_GAP_PX 22 /* between the lines at 1, 2 and 5, or else only those at 1 are drawn */

struct palette {
    const char *card, *grid, *ink, *soft, *colours[SVG_COLOURS];
};

static const struct palette light = {"#ffffff",
                                     "#dfe3e8",
                                     "#1c2128",
                                     "#57606a",
                                     {"#6e7781", "#0b62d6", "#1a7f55", "#b45309", "#9333b8"}};
static const struct palette dark = {"#12161d",
                                    "#2d343e",
                                    "#e6edf3",
                                    "#9aa4b0",
                                    {"#9aa4b0", "#5aa7ff", "#4cc38a", "#f0a040", "#d08bf0"}};

static const double steps[] = {1, 2, 5};

static void write_palette(FILE *out, const struct palette *palette)
{
    fprintf(out, "text{fill:%s}.soft{fill:%s}.card{fill:%s;stroke:%s}.grid{stroke:%s}\n",
            palette->ink, palette->soft, palette->card, palette->grid, palette->grid);
    for (int i = 0; i < SVG_COLOURS; i++)
        fprintf(out, ".c%d{fill:%s;stroke:%s}", i, palette->colours[i], palette->colours[i]);
    fprintf(out, "circle.hollow{fill:%s}\n", palette->card);
}

static void write_escaped(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '<' || *text == '>' || *text == '&')
            fprintf(out, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
    }
}

void svg_begin(FILE *out, int height, const char *title, const char *subtitle)
{
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" role=\"img\">\n<title>",
            SVG_WIDTH, height, SVG_WIDTH, height);
    write_escaped(out, title);
    fputs("</title>\n<style>\n"
          "text{font:12px Helvetica,Arial,sans-serif;font-size:12px;stroke-width:0}\n"
          ".title{font-size:17px}.title,.bold{font-weight:bold}\n"
          ".middle{text-anchor:middle}.end{text-anchor:end}\n"
          "line,circle{stroke-width:2}.grid,.dashed{stroke-width:1}.dashed{stroke-dasharray:5 4}\n"
          "rect.hollow{fill-opacity:.18}\n",
          out);
    write_palette(out, &light);
    fputs("@media (prefers-color-scheme:dark){\n", out);
    write_palette(out, &dark);
    fprintf(out,
            "}\n</style>\n"
            "<rect class=\"card\" x=\".5\" y=\".5\" width=\"%d\" height=\"%d\" rx=\"8\"/>\n",
            SVG_WIDTH - 1, height - 1);
    svg_text(out, SVG_MARGIN, 34, "title", "%s", title);
    svg_text(out, SVG_MARGIN, 54, "soft", "%s", subtitle);
}

void svg_end(FILE *out, int height, const char *note)
{
    svg_text(out, SVG_MARGIN, height - 16, "soft", "%s", note);
    fputs("</svg>\n", out);
}

void svg_text(FILE *out, double x, double y, const char *classes, const char *format, ...)
{
    char text[BUFSIZ];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(out, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">", classes, x, y);
    write_escaped(out, text);
    fputs("</text>\n", out);
}

void svg_line(FILE *out, double x1, double y1, double x2, double y2, const char *classes)
{
    fprintf(out, "<line class=\"%s\" x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\"/>\n", classes,
            x1, y1, x2, y2);
}

void svg_dot(FILE *out, double x, double y, const char *classes)
{
    fprintf(out, "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"/>\n", classes, x, y);
}

void svg_box(FILE *out, double x, double y, double width, double height, const char *classes)
{
    fprintf(out, "<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>\n",
            classes, x, y, width, height);
}

/* Marks are numbered so that 0 is 1, 1 is 2, 2 is 5, and 3 is 10. */
static double mark_value(int mark)
{
    int decade = (int)floor(mark / 3.0);
    return steps[mark - 3 * decade] * pow(10, decade);
}

static int mark_at_or_below(double value)
{
    int mark = 3 * ((int)floor(log10(value)) + 1);
    while (mark_value(mark) > value)
        mark--;
    return mark;
}

struct axis svg_log_axis(double least, double most, double from_px, double to_px)
{
    int low = mark_at_or_below(least), high = mark_at_or_below(most);
    high += mark_value(high) < most || high == low;
    return (struct axis){mark_value(low), mark_value(high), from_px, to_px};
}

double svg_place(const struct axis *axis, double value)
{
    double share = log(value / axis->low) / log(axis->high / axis->low);
    return axis->from_px + share * (axis->to_px - axis->from_px);
}

static void draw_marks(FILE *out, const struct axis *axis, const struct axis *across, bool upright)
{
    double gap_px = fabs(svg_place(axis, 2 * axis->low) - axis->from_px);
    for (int mark = mark_at_or_below(axis->low); mark_value(mark) <= axis->high; mark++) {
        if (mark % 3 && gap_px < (upright ? 2.2 : 1) * LEAST_GAP_PX)
            continue;
        double value = mark_value(mark), at = svg_place(axis, value);
        char label[GROUPED_BYTES];
        if (value < 1)
            snprintf(label, sizeof label, "%g", value);
        const char *text = value < 1 ? label : grouped((uint64_t)llround(value), label);
        if (upright) {
            svg_line(out, at, across->from_px, at, across->to_px, "grid");
            svg_text(out, at, across->from_px + 18, "soft middle", "%s", text);
        } else {
            svg_line(out, across->from_px, at, across->to_px, at, "grid");
            svg_text(out, across->from_px - 10, at + 4, "soft end", "%s", text);
        }
    }
}

void svg_grid(FILE *out, const struct axis *x, const struct axis *y, const char *x_name,
              const char *y_name)
{
    draw_marks(out, x, y, true);
    draw_marks(out, y, x, false);
    svg_text(out, (x->from_px + x->to_px) / 2, y->from_px + 38, "middle", "%s", x_name);
    svg_text(out, SVG_MARGIN, y->to_px - 16, "", "%s", y_name);
}
