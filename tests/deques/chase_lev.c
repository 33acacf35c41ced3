/* The deque, one step at a time: one thread plays both the owner and the thief. */
#include "deques/chase_lev.h"

#include "support/unit.h"
#include "tests/deques/items.h"

enum {
    SIZE = FILCH_DEQUE_FIRST_SIZE,
    NONE = -1
};

static struct filch_garbage garbage;
static struct filch_deque deque;

static void set_up(void)
{
    filch_deque_init(&deque, &garbage);
}

static void tear_down(void)
{
    filch_deque_destroy(&deque);
    filch_garbage_free(&garbage);
}

TestSuite(deque, .init = set_up, .fini = tear_down, .timeout = 40);

static void push_range(int begin, int end)
{
    for (int number = begin; number < end; number++)
        REQUIRE(filch_deque_push(&deque, numbered(number)));
}

static int pop(void)
{
    struct filch_item item;
    return filch_deque_pop(&deque, &item) ? number_of(item) : NONE;
}

static int steal(void)
{
    struct filch_item item;
    return filch_deque_steal(&deque, &item) ? number_of(item) : NONE;
}

static void steal_range(int begin, int end)
{
    for (int number = begin; number < end; number++)
        REQUIRE_EQ(steal(), number);
}

Test(deque, is_empty_when_new_and_stays_sound_after_failed_takes)
{
    cr_assert_eq(pop(), NONE);
    cr_assert_eq(steal(), NONE);
    cr_assert_not(filch_deque_retract(&deque));
    cr_assert_eq(filch_deque_length(&deque), 0);
    push_range(0, 1);
    cr_assert_eq(filch_deque_length(&deque), 1);
    cr_assert_eq(pop(), 0);
}

Test(deque, gives_the_owner_the_newest_and_a_thief_the_oldest)
{
    push_range(0, 4);
    cr_assert_eq(number_of(filch_deque_newest(&deque)), 3);
    cr_assert_eq(pop(), 3);
    cr_assert_eq(steal(), 0);
    cr_assert_eq(pop(), 2);
    cr_assert_eq(steal(), 1);
    cr_assert(filch_deque_is_empty(&deque));
}

Test(deque, reuses_its_ring_as_items_pass_through)
{
    push_range(0, SIZE - 1);
    for (int number = 0; number < 5 * SIZE; number++) {
        push_range(number + SIZE - 1, number + SIZE);
        REQUIRE_EQ(steal(), number);
    }
    cr_assert_not(filch_deque_has_grown(&deque));
}

Test(deque, grows_from_a_wrapped_ring_and_keeps_the_order)
{
    push_range(0, SIZE);
    steal_range(0, SIZE / 3);
    push_range(SIZE, 9 * SIZE);
    cr_assert(filch_deque_has_grown(&deque));
    cr_assert_eq(pop(), 9 * SIZE - 1);
    steal_range(SIZE / 3, 9 * SIZE - 1);
    cr_assert_eq(steal(), NONE);
}

Test(deque, makes_room_for_many_at_once)
{
    push_range(0, 3);
    cr_assert(filch_deque_make_room(&deque, 4 * SIZE));
    for (int number = 3; number < 4 * SIZE + 3; number++) {
        REQUIRE(filch_deque_has_room(&deque));
        filch_deque_put(&deque, numbered(number));
    }
    steal_range(0, 4 * SIZE + 3);
}

Test(deque, shrinks_only_when_empty_and_retires_its_ring)
{
    push_range(0, SIZE + 1);
    steal_range(0, SIZE);
    filch_deque_shrink(&deque);
    cr_assert(filch_deque_has_grown(&deque));
    cr_assert_not(filch_garbage_is_collectable(&garbage));

    cr_assert_eq(pop(), SIZE);
    filch_deque_shrink(&deque);
    cr_assert_not(filch_deque_has_grown(&deque));
    cr_assert(filch_garbage_is_collectable(&garbage));
    push_range(0, SIZE);
    steal_range(0, SIZE);
}

static void *collect(void *unused)
{
    filch_garbage_collect(&garbage);
    return unused;
}

Test(deque, frees_a_retired_ring_only_after_its_readers)
{
    if (!filch_heavy_fence_is_permitted())
        cr_skip_test("without membarrier, garbage is kept");
    push_range(0, 4 * SIZE);
    filch_reclaim_read_begin();
    struct background collector;
    background_start(&collector, collect, NULL);
    background_await_blocked(&collector);
    filch_reclaim_read_end();
    background_join(&collector);
    cr_assert_not(filch_garbage_is_collectable(&garbage));
}

Test(deque, gives_an_item_to_one_of_two_thieves)
{
    push_range(0, 2);
    struct filch_glimpse slow;
    cr_assert(filch_deque_glimpse(&deque, &slow));
    cr_assert_eq(steal(), 0);
    cr_assert_not(filch_deque_claim(&deque, &slow));
    cr_assert_eq(pop(), 1);
}

Test(deque, denies_a_thief_the_last_item_once_it_is_popped_and_replaced)
{
    push_range(0, 1);
    struct filch_glimpse slow;
    cr_assert(filch_deque_glimpse(&deque, &slow));
    cr_assert_eq(pop(), 0);
    push_range(1, 2);
    cr_assert_not(filch_deque_claim(&deque, &slow));
    cr_assert_eq(steal(), 1);
}

Test(deque, lets_a_thief_claim_across_a_growth)
{
    push_range(0, 1);
    struct filch_glimpse slow;
    cr_assert(filch_deque_glimpse(&deque, &slow));
    push_range(1, 4 * SIZE);
    cr_assert(filch_deque_claim(&deque, &slow));
    cr_assert_eq(number_of(slow.item), 0);
    steal_range(1, 4 * SIZE);
}

Test(deque, gives_the_owner_its_oldest_items_in_order)
{
    struct filch_item items[3];
    push_range(0, 5);
    cr_assert_eq(filch_deque_take_oldest(&deque, items, 3), 3);
    cr_assert(number_of(items[0]) == 0 && number_of(items[2]) == 2);
    cr_assert_eq(filch_deque_take_oldest(&deque, items, 3), 2);
    cr_assert(number_of(items[0]) == 3 && number_of(items[1]) == 4);
    cr_assert_eq(filch_deque_take_oldest(&deque, items, 3), 0);
}

Test(deque, is_robbed_while_light_without_an_answer_from_its_owner)
{
    cr_assert(filch_deque_is_watched(&deque));
    filch_deque_turn_light(&deque);
    cr_assert_eq(filch_deque_is_watched(&deque), !filch_heavy_fence_works());
    push_range(0, 3);
    cr_assert_eq(pop(), 2);
    cr_assert_eq(steal(), 0);
    cr_assert(filch_deque_is_watched(&deque));
    cr_assert_eq(pop(), 1);
}
