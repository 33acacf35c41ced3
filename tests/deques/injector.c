/* The injector, one step at a time: one thread plays every producer and consumer. */
#include "deques/injector.h"

#include "support/unit.h"
#include "tests/deques/items.h"

#include <sys/mman.h>

enum {
    SLOTS = FILCH_SEGMENT_SLOTS,
    NONE = -1
};

static struct filch_injector queue;

static void set_up(void)
{
    filch_injector_init(&queue);
}

static void tear_down(void)
{
    filch_injector_destroy(&queue);
}

TestSuite(injector, .init = set_up, .fini = tear_down, .timeout = 40);

static void push_range(int begin, int end)
{
    for (int number = begin; number < end; number++)
        REQUIRE_EQ(filch_injector_push(&queue, numbered(number)), 0);
}

static int take(void)
{
    struct filch_item item;
    return filch_injector_take_one(&queue, &item) ? number_of(item) : NONE;
}

static int pop(void)
{
    struct filch_item item;
    return filch_injector_pop(&queue, &item) ? number_of(item) : NONE;
}

static void take_range(int begin, int end)
{
    for (int number = begin; number < end; number++)
        REQUIRE_EQ(take(), number);
}

static struct filch_place reserve(void)
{
    struct filch_place place;
    REQUIRE_EQ(filch_injector_reserve(&queue, FILCH_NO_LIMIT, &place), 0);
    return place;
}

static int count_segments(void)
{
    int count = 0;
    for (struct filch_segment *segment = queue.store.newest; segment; segment = segment->older)
        count++;
    return count;
}

static int count_resident_segments(void)
{
    int count = 0;
    for (struct filch_segment *segment = queue.store.newest; segment; segment = segment->older) {
        unsigned char first_page = 0;
        REQUIRE_EQ(mincore(segment->slots, 1, &first_page), 0);
        count += first_page & 1;
    }
    return count;
}

Test(injector, is_empty_and_holds_no_memory_when_new)
{
    cr_assert(filch_injector_is_empty(&queue));
    cr_assert_not(filch_injector_looks_ready(&queue));
    cr_assert_eq(take(), NONE);
    cr_assert_eq(pop(), NONE);
    cr_assert_eq(count_segments(), 0);
}

Test(injector, keeps_the_order_across_segments)
{
    push_range(0, 3 * SLOTS);
    cr_assert_eq(filch_injector_length(&queue), 3 * SLOTS);
    take_range(0, 3 * SLOTS);
    cr_assert_eq(pop(), NONE);
    push_range(0, 1);
    cr_assert(filch_injector_looks_ready(&queue));
    cr_assert_eq(take(), 0);
}

Test(injector, ends_a_batch_at_its_size_or_at_the_end_of_a_segment)
{
    struct filch_item items[8];
    push_range(0, SLOTS + 2);
    take_range(0, SLOTS - 11);
    cr_assert_eq(filch_injector_take(&queue, items, 8), 8);
    cr_assert_eq(number_of(items[7]), SLOTS - 4);
    cr_assert_eq(filch_injector_take(&queue, items, 8), 3);
    cr_assert_eq(filch_injector_take(&queue, items, 8), 2);
    cr_assert_eq(number_of(items[0]), SLOTS);
}

Test(injector, refuses_after_close_but_honours_earlier_reservations)
{
    push_range(0, 1);
    struct filch_place place = reserve();
    filch_injector_close(&queue);
    cr_assert(filch_injector_is_closed(&queue));
    cr_assert_eq(filch_injector_push(&queue, numbered(2)), -ESHUTDOWN);
    cr_assert(filch_injector_publish(place, numbered(1)));
    take_range(0, 2);
    cr_assert(filch_injector_is_empty(&queue));
}

Test(injector, reserves_no_position_at_or_past_the_limit)
{
    struct filch_place place;
    cr_assert_eq(filch_injector_reserve(&queue, 0, &place), -EAGAIN);
    push_range(0, 2);
    cr_assert_not(filch_injector_try_reserve(&queue, 2, &place));
    cr_assert_eq(filch_injector_reserve(&queue, 2, &place), -EAGAIN);
    cr_assert_eq(filch_injector_reserve(&queue, 3, &place), 0);
    cr_assert_eq(place.position, 2);
}

Test(injector, takes_nothing_from_behind_a_reserved_slot)
{
    struct filch_place place = reserve();
    push_range(1, 2);
    cr_assert_eq(take(), NONE);
    cr_assert_not(filch_injector_looks_ready(&queue));
    cr_assert_eq(filch_injector_length(&queue), 2);
    cr_assert(filch_injector_publish(place, numbered(0)));
    take_range(0, 2);
}

Test(injector, passes_a_stalled_producer_and_tells_it_so)
{
    struct filch_place place = reserve();
    push_range(1, 2);
    filch_injector_unstall(&queue);
    cr_assert_eq(filch_injector_length(&queue), 1);
    cr_assert_eq(take(), 1);
    cr_assert_not(filch_injector_publish(place, numbered(0)));
    filch_injector_leave_hole(&queue, place);
    cr_assert_eq(pop(), NONE);
}

Test(injector, does_not_reuse_a_segment_under_a_stalled_producer)
{
    struct filch_place place = reserve();
    for (int number = 0; number < 8 * SLOTS; number++) {
        push_range(number, number + 1);
        REQUIRE_EQ(pop(), number);
    }
    push_range(0, 4 * SLOTS);
    cr_assert_not(filch_injector_publish(place, numbered(7)));
    filch_injector_leave_hole(&queue, place);
    take_range(0, 4 * SLOTS);
}

Test(injector, leaves_nothing_behind_of_abandoned_slots)
{
    struct filch_place first = reserve();
    struct filch_place second = reserve();
    filch_injector_abandon(&queue, second);
    cr_assert_eq(filch_injector_length(&queue), 1);
    filch_injector_abandon(&queue, first);
    cr_assert(filch_injector_is_empty(&queue));
    push_range(0, 1);
    cr_assert_eq(filch_injector_length(&queue), 1);
}

struct sieve {
    int next, wanted;
};

static bool is_odd(struct filch_item item, void *ctx)
{
    (void)ctx;
    return number_of(item) % 2;
}

static bool note_removal(struct filch_item item, void *ctx)
{
    struct sieve *sieve = ctx;
    REQUIRE_EQ(number_of(item), sieve->next);
    sieve->next += 2;
    return --sieve->wanted > 0;
}

/* Returns the odd number after the last that it removed. */
static int remove_odd(int first, int wanted)
{
    struct sieve sieve = {first, wanted};
    filch_injector_remove(&queue, &(struct filch_removal){is_odd, note_removal, &sieve});
    return sieve.next;
}

Test(injector, removes_matches_oldest_first_across_segments)
{
    cr_assert_eq(remove_odd(1, 1), 1);
    push_range(0, 3 * SLOTS);
    take_range(0, 2);
    cr_assert_eq(remove_odd(3, 3 * SLOTS), 3 * SLOTS + 1);
    cr_assert_eq(filch_injector_length(&queue), 3 * SLOTS / 2 - 1);
    for (int number = 2; number < 3 * SLOTS; number += 2)
        REQUIRE_EQ(take(), number);
    cr_assert_eq(pop(), NONE);
}

Test(injector, stops_a_removal_when_told_to)
{
    push_range(0, 6);
    cr_assert_eq(remove_odd(1, 1), 3);
    cr_assert_eq(take(), 0);
    take_range(2, 6);
}

Test(injector, reuses_a_few_segments_for_any_number_of_items)
{
    for (int begin = 0; begin < 100 * SLOTS; begin += SLOTS / 2) {
        push_range(begin, begin + SLOTS / 2);
        take_range(begin, begin + SLOTS / 2);
    }
    cr_assert_leq(count_segments(), 3);
}

Test(injector, gives_memory_back_after_a_burst_and_works_on)
{
    push_range(0, 50 * SLOTS);
    take_range(0, 50 * SLOTS);
    cr_assert_eq(count_resident_segments(), 50);
    while (filch_segments_have_surplus(&queue.store))
        filch_segments_trim(&queue.store);
    cr_assert_leq(count_resident_segments(), 6);

    push_range(0, 49 * SLOTS);
    take_range(0, 49 * SLOTS);
    cr_assert_eq(count_segments(), 50);
}
