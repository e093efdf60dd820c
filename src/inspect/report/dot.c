/* The frame for Graphviz: passes as boxes, resources as ovals, and physical passes as clusters. */
#include "inspect/report/report.h"

#include "inspect/facts.h"

enum {
    LONGEST_LABEL = 200 /* bytes; Graphviz refuses very long strings */
};

/* Inside quotes Graphviz reads backslashes, and entities such as &lt; too. */
static bool write_name(FILE *out, const char *name)
{
    json_t *valid = fgi_json_name(name);
    const char *start = json_string_value(valid);
    for (const char *text = start; valid && *text; text++) {
        uint32_t code;
        size_t control = fgi_control_at(text, &code);
        if (text - start >= LONGEST_LABEL && (*text & 0xc0) != 0x80) {
            fputs("...", out);
            break;
        }
        if (control) {
            fprintf(out, "\\\\u%04x", code);
            text += control - 1;
        } else if (*text == '&') {
            fputs("&amp;", out);
        } else {
            fprintf(out, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
        }
    }
    json_decref(valid);
    return start != NULL;
}

static bool write_pass(FILE *out, const fgi_report *report, uint32_t pass)
{
    static const char *const colors[] = {"#e2e8f0", "#c7d2fe", "#fde68a", "#bae6fd"};
    const fg_planned_pass *planned = &report->plan->passes[pass];
    fprintf(out, "  p%u [shape=box, label=\"", pass);
    bool written = write_name(out, fg_pass_at(report->graph, pass).name);
    if (planned->step == FG_NONE) {
        fputs("\\nculled\", style=\"rounded,dashed\", fontcolor=\"#94a3b8\"];\n", out);
        return written;
    }
    fprintf(out, "\\nstep %u, %s queue", planned->step, fgi_queue_words[planned->queue]);
    if (report->gpu_times && report->timings[pass])
        fprintf(out, ", %.3f ms", report->timings[pass]->gpu_ms);
    fprintf(out, "\", style=\"rounded,filled\", fillcolor=\"%s\"];\n",
            colors[report->frame.passes[pass].kind]);
    return written;
}

static bool write_resource(FILE *out, const fgi_report *report, uint32_t index)
{
    const fg_declared_resource *resource = &report->frame.resources[index];
    char shape[128];
    if (resource->origin == FG_VACANT)
        return true;
    fgi_describe_shape(&resource->shape, shape);
    fprintf(out, "  r%u [label=\"", index);
    bool written = write_name(out, fg_resource_at(report->graph, index).name);
    fprintf(out, "\\n%s\", peripheries=%d];\n", shape, resource->origin == FG_TRANSIENT ? 1 : 2);
    return written;
}

static void write_edges(FILE *out, const fgi_report *report)
{
    const fgi_history *uses = &report->explainer->declared;
    for (const fgi_touch *use = uses->touches; use < uses->touches + uses->count; use++) {
        if (fgi_writes(use))
            fprintf(out, "  p%u -> r%u [color=\"#ea580c\"", use->pass, use->resource);
        else
            fprintf(out, "  r%u -> p%u [color=\"#0d9488\"", use->resource, use->pass);
        fprintf(out, ", label=\"%s\"];\n", fgi_usage_words[use->usage]);
    }
    for (uint32_t i = 0; i < report->frame.link_count; i++) {
        const fg_declared_link *link = &report->frame.links[i];
        if (link->kind == FG_LINK_DEPENDS_ON)
            fprintf(out, "  p%u -> p%u [style=dashed];\n", link->other, link->pass);
    }
}

static void write_clusters(FILE *out, const fg_plan *plan)
{
    for (uint32_t s = 0; s < plan->step_count; s++) {
        if (plan->steps[s].pass_count < 2)
            continue;
        fprintf(out, "  subgraph cluster%u { label=\"step %u\"; style=rounded;", s, s);
        for (uint32_t i = 0; i < plan->steps[s].pass_count; i++)
            fprintf(out, " p%u;", plan->order[plan->steps[s].first_pass + i]);
        fputs(" }\n", out);
    }
}

bool fgi_write_dot(FILE *out, const void *data)
{
    const fgi_report *report = data;
    fputs("digraph frame {\n  label=\"", out);
    bool written = write_name(out, report->title);
    fputs("\"; labelloc=t; fontname=Helvetica; color=\"#94a3b8\";\n"
          "  node [fontname=Helvetica, fontsize=11, color=\"#64748b\"];\n"
          "  edge [fontname=Helvetica, fontsize=9];\n",
          out);
    for (uint32_t i = 0; i < report->frame.pass_count; i++)
        written &= write_pass(out, report, i);
    for (uint32_t i = 0; i < report->frame.resource_count; i++)
        written &= write_resource(out, report, i);
    write_clusters(out, report->plan);
    write_edges(out, report);
    fputs("}\n", out);
    return written;
}
