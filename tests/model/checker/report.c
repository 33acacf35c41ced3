/* tests/model/checker/report.c: the last steps of a run, and the report of its failure. */
#include "tests/model/checker/checker.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    STEPS_KEPT = 4096
};

struct step {
    const struct model_site *site;
    const void *at;
    const char *remark;
    uint64_t value;
    int thread;
};

static struct step steps[STEPS_KEPT];
static size_t step_count;
static const char *scenario_name;
static uint64_t run_seed;

static const char *const order_names[] = {"relaxed", "acquire", "release", "acq_rel", "seq_cst"};
static const char *const operation_names[] = {
    "load", "store", "swap", "add", "sub", "or", "and", "cas", "light_fence", "heavy_fence"};

int model_order_named(const char *name)
{
    for (int order = MODEL_RELAXED; order <= MODEL_SEQ_CST; order++) {
        if (strcmp(name, order_names[order]) == 0)
            return order;
    }
    return -1;
}

void model_print_site(const struct model_site *site)
{
    printf("%s:%d\t%s\t%s\t%s", site->file, site->line, operation_names[site->operation],
           order_names[site->order], site->object);
}

void model_report_reset(const char *scenario, uint64_t seed)
{
    scenario_name = scenario;
    run_seed = seed;
    step_count = 0;
}

void model_trace(const struct model_site *site, const void *at, uint64_t value, const char *remark)
{
    steps[step_count++ % STEPS_KEPT] = (struct step){site, at, remark, value, model_self()};
}

static void print_steps(void)
{
    for (size_t i = step_count > STEPS_KEPT ? step_count - STEPS_KEPT : 0; i < step_count; i++) {
        const struct step *step = &steps[i % STEPS_KEPT];
        printf("thread %d: ", step->thread);
        if (step->site)
            model_print_site(step->site);
        printf(" [%p] %#" PRIx64 " %s\n", step->at, step->value, step->remark);
    }
}

void model_fail(const char *format, ...)
{
    print_steps();
    printf("FAILED %s --seed %" PRIu64 ": thread %d: ", scenario_name, run_seed, model_self());
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    exit(1);
}
