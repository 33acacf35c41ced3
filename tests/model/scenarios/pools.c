/* tests/model/scenarios/pools.c: what the scenarios on whole pools share. */
#include "tests/model/scenarios/pools.h"

#include "runtime/worker.h"

filch_config any_config(int core_threads, int max_threads)
{
    filch_config config;
    filch_config_init(&config);
    config.core_threads = core_threads;
    config.max_threads = max_threads;
    config.max_spare_threads = 0;
    config.scheduling = model_choose(2) ? FILCH_STEALING : FILCH_FIFO;
    config.growth = model_choose(2) ? FILCH_GROW_WHEN_BUSY : FILCH_GROW_WHEN_FULL;
    config.queue_capacity = model_choose(2) ? FILCH_UNBOUNDED : config.queue_capacity;
    config.threads.name = "model";
    return config;
}

filch_pool *create_pool(const filch_config *config)
{
    filch_pool *pool;
    CHECK(filch_pool_create(&pool, config) == 0);
    int stage = model_choose(4);
    if (stage > 0)
        filch_prestart(pool, config->core_threads);
    if (stage == 3)
        model_await_rest();
    return pool;
}

static void end(struct errand *errand, int *way)
{
    CHECK(errand->accepted && errand->runs + errand->drops == 0);
    ++*way;
    if (errand->ends)
        model_count(errand->ends);
}

void *run_errand(void *errand)
{
    end(errand, &((struct errand *)errand)->runs);
    return errand;
}

void drop_errand(void *errand)
{
    end(errand, &((struct errand *)errand)->drops);
}

int submit_errand(filch_pool *pool, struct errand *errand, filch_future **future)
{
    errand->accepted = true;
    int error = filch_submit_task(pool, (filch_task){run_errand, errand, drop_errand}, future);
    if (error)
        errand->accepted = false;
    return error;
}

void check_errands(const struct errand *errands, int count)
{
    for (int i = 0; i < count; i++)
        CHECK(errands[i].runs + errands[i].drops == errands[i].accepted);
}

void *attend(void *arg)
{
    struct meeting *meeting = arg;
    model_count(&meeting->arrived);
    model_await(&meeting->arrived, meeting->size);
    return NULL;
}

void hasten_light_mode(void)
{
    filch_self.worker->calm_pushes = 1 << 20;
}
