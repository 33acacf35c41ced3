/* tests/model/scenarios/groups.c: a group's wait, against its members and its cancellation. */
#include "tests/model/scenarios/pools.h"

struct outing {
    filch_pool *pool;
    filch_group *group;
    struct errand errands[3];
};

static void add_errand(struct outing *outing, int index)
{
    struct errand *errand = &outing->errands[index];
    errand->accepted = true;
    int error = filch_group_run_task(outing->group, (filch_task){run_errand, errand, drop_errand});
    CHECK(error == 0 || error == -ECANCELED);
    if (error)
        errand->accepted = false;
}

static void *add_member(void *arg)
{
    struct outing *outing = arg;
    add_errand(outing, 2);
    if (model_choose(3) == 0)
        filch_group_cancel(outing->group);
    return NULL;
}

/* The group is freed as soon as the wait returns. */
static void *run_group(void *arg)
{
    struct outing *outing = arg;
    CHECK(filch_group_create(&outing->group, outing->pool) == 0);
    add_errand(outing, 0);
    CHECK(filch_group_run(outing->group, add_member, outing) == 0);
    add_errand(outing, 1);
    int outcome = filch_group_wait(outing->group, FILCH_FOREVER);
    CHECK(outcome == 0 || outcome == -ECANCELED);
    filch_group_destroy(outing->group);
    check_errands(outing->errands, 3);
    return NULL;
}

SCENARIO(group_wait_against_members)
{
    filch_config config = any_config(1 + model_choose(2), 0);
    struct outing outing = {.pool = create_pool(&config)};
    if (model_choose(2))
        run_group(&outing);
    else
        CHECK(filch_invoke(outing.pool, run_group, &outing, NULL) == 0);
    CHECK(filch_pool_destroy(outing.pool) == 0);
}
