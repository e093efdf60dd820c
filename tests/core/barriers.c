/* Barriers with tight stages and accesses, and the placing of transients in shared heaps. */
#include "fixture/fixture.h"

TEST(a_barrier_names_only_the_stages_and_accesses_of_its_hazard)
{
    begin();
    fg_resource hdr = texture("hdr");
    draw("scene", NOTHING, hdr, FG_CLEAR);
    READS(add_pass("tonemap", FG_RENDER), hdr, FG_SAMPLED, .stages = FG_FRAGMENT_STAGE);
    fg_barrier between = barrier(hdr, "scene", "tonemap");
    assert_int_equal(between.src_stages, FG_COLOR_STAGE);
    assert_int_equal(between.src_access, FG_COLOR_WRITE);
    assert_int_equal(between.dst_stages, FG_FRAGMENT_STAGE);
    assert_int_equal(between.dst_access, FG_SAMPLED_READ);
    assert_int_equal(between.old_layout, FG_LAYOUT_ATTACHMENT);
    assert_int_equal(between.new_layout, FG_LAYOUT_READ_ONLY);
    assert_int_equal(placed(hdr)->access & ~FG_COLOR_READ, FG_COLOR_WRITE | FG_SAMPLED_READ);
}

TEST(each_read_of_a_buffer_has_its_stage_and_access)
{
    const struct {
        fg_pass_kind kind;
        fg_usage usage;
        uint32_t stages, access;
    } reads[] = {
        {FG_RENDER, FG_VERTEX, FG_VERTEX_INPUT_STAGE, FG_VERTEX_READ},
        {FG_RENDER, FG_INDEX, FG_VERTEX_INPUT_STAGE, FG_INDEX_READ},
        {FG_RENDER, FG_INDIRECT, FG_INDIRECT_STAGE, FG_INDIRECT_READ},
        {FG_RENDER, FG_UNIFORM, FG_VERTEX_STAGE | FG_FRAGMENT_STAGE, FG_UNIFORM_READ},
        {FG_COMPUTE, FG_INDIRECT, FG_INDIRECT_STAGE, FG_INDIRECT_READ},
        {FG_COMPUTE, FG_STORAGE, FG_COMPUTE_STAGE, FG_STORAGE_READ},
        {FG_TRANSFER, FG_COPY, FG_COPY_STAGE, FG_COPY_READ},
        {FG_PLAIN, FG_STORAGE, FG_EVERY_STAGE, FG_STORAGE_READ},
    };
    for (size_t i = 0; i < COUNT(reads); i++) {
        begin();
        fg_resource data = buffer("data");
        compute("write", NOTHING, data);
        fg_reads(add_pass("read", reads[i].kind), data, reads[i].usage);
        assert_int_equal(barrier(data, "write", "read").dst_stages, reads[i].stages);
        assert_int_equal(barrier(data, "write", "read").dst_access, reads[i].access);
    }
}

TEST(a_second_read_needs_no_barrier_and_a_write_waits_for_both)
{
    OPTIONS(.schedule = FG_DECLARED);
    begin();
    fg_resource data = output_buffer("data");
    compute("write", NOTHING, data);
    compute("read", data, NOTHING);
    compute("reread", data, NOTHING);
    fg_reads(present("draw", NOTHING), data, FG_INDIRECT);
    compute("rewrite", NOTHING, data);
    assert_int_equal(barrier(data, "read", "reread").dst_stages, 0);
    assert_bits(barrier(data, "write", "draw").dst_stages, FG_COMPUTE_STAGE | FG_INDIRECT_STAGE);
    assert_bits(barrier(data, "draw", "rewrite").src_stages, FG_COMPUTE_STAGE | FG_INDIRECT_STAGE);
}

TEST(a_barrier_covers_only_the_mips_and_layers_at_stake)
{
    begin();
    fg_resource array =
        fg_create_transient(graph, "array", DESC(FG_R32_FLOAT, .layers = 4, .mips = 3));
    compute("fill", NOTHING, array);
    READS(add_pass("peek", FG_COMPUTE), array, FG_SAMPLED, .mip = 1, .mips = 1, .layer = 2);
    fg_range range = barrier(array, "fill", "peek").range;
    assert_true(range.mip == 1 && range.mips == 1 && range.layer == 2 && range.layers == 2);
}

TEST(an_import_goes_from_its_first_state_to_its_last)
{
    begin();
    fg_import_desc desc = screen(SIDE, SIDE);
    desc.native.handle = 2;
    desc.first = FG_STATE_COPY_TARGET;
    desc.last = FG_STATE_COPY_SOURCE;
    fg_resource imported = fg_import(graph, "imported", &desc);
    present("show", imported);
    fg_barrier in = barrier(imported, NULL, "show"), out = barrier(imported, "show", NULL);
    assert_true(in.old_layout == FG_LAYOUT_COPY_TARGET && in.new_layout == FG_LAYOUT_READ_ONLY);
    assert_true(in.src_stages == FG_COPY_STAGE && in.src_access == FG_COPY_WRITE);
    assert_true(out.new_layout == FG_LAYOUT_COPY_SOURCE && out.dst_access == FG_COPY_READ);
    assert_int_equal(barrier(fg_backbuffer(graph), "show", NULL).new_layout, FG_LAYOUT_PRESENT);
}

TEST(an_import_goes_back_to_its_first_state_by_default)
{
    begin();
    fg_resource color = output("color");
    draw("paint", NOTHING, color, FG_KEEP);
    assert_int_equal(barrier(color, "paint", NULL).new_layout, FG_LAYOUT_READ_ONLY);
}

TEST(a_back_buffer_that_nothing_draws_on_can_still_be_presented)
{
    fg_resource backbuffer = begin();
    assert_int_equal(barrier(backbuffer, NULL, NULL).new_layout, FG_LAYOUT_PRESENT);
}

TEST(a_pass_may_read_and_write_one_storage_resource)
{
    begin();
    fg_resource image = output("image");
    fg_pass pass = add_pass("in-place", FG_COMPUTE);
    fg_reads(pass, image, FG_STORAGE);
    fg_writes(pass, image, FG_STORAGE);
    fg_barrier in = barrier(image, NULL, "in-place");
    assert_bits(in.dst_access, FG_STORAGE_READ | FG_STORAGE_WRITE);
    assert_int_equal(in.new_layout, FG_LAYOUT_GENERAL);
}

TEST(a_persistent_write_waits_for_the_reads_of_the_frame_before)
{
    fg_resource kept = fg_create_persistent(graph, "kept", DESC(.size = BUFFER_BYTES));
    begin();
    compute("write", NOTHING, kept);
    fg_reads(present("draw", NOTHING), kept, FG_VERTEX);
    assert_bits(barrier(kept, NULL, "write").src_stages | barrier(kept, "draw", NULL).src_stages,
                FG_VERTEX_INPUT_STAGE);
}

/* Each link reads the one before. The first and the last are unlike textures. */
static void declare_chain(fg_resource links[4])
{
    begin();
    links[0] = fg_create_transient(graph, "wide", DESC(FG_RGBA16_FLOAT));
    links[1] = buffer("narrow");
    links[2] = fg_create_transient(graph, "large", DESC(.size = TEXTURE_BYTES));
    links[3] = texture("plain");
    draw("zero", NOTHING, links[0], FG_CLEAR);
    compute("one", links[0], links[1]);
    compute("two", links[1], links[2]);
    compute("three", links[2], links[3]);
    present("show", links[3]);
    submit();
}

TEST(unlike_transients_share_memory_only_while_one_is_dead)
{
    fg_resource links[4];
    declare_chain(links);
    assert_true(share_memory(links[0], links[2]) && share_memory(links[0], links[3]));
    for (size_t i = 1; i < COUNT(links); i++)
        assert_false(share_memory(links[i - 1], links[i]));
    assert_int_equal(plan()->stats.transient_bytes, 2 * TEXTURE_BYTES + BUFFER_BYTES);
    assert_int_equal(plan()->stats.unaliased_bytes, 4 * TEXTURE_BYTES + BUFFER_BYTES);
    fg_barrier takeover = barrier(links[3], "one", "three");
    assert_true(takeover.aliasing && takeover.old_layout == FG_LAYOUT_UNDEFINED);
}

TEST(placing_respects_alignment_and_granularity)
{
    const uint64_t page = 4096, alignment = 65536;
    use_device((fg_null_desc){.caps.granularity = page, .texture_alignment = alignment});
    fg_resource links[4];
    declare_chain(links);
    const fg_planned_resource *wide = placed(links[0]), *narrow = placed(links[1]);
    assert_true(wide->offset % alignment == 0 && placed(links[3])->offset % alignment == 0);
    assert_true((narrow->offset + narrow->size - 1) / page < wide->offset / page ||
                (wide->offset + wide->size - 1) / page < narrow->offset / page);
}

TEST(memory_types_that_cannot_mix_get_heaps_of_their_own)
{
    use_device((fg_null_desc){.split_memory = true});
    fg_resource links[4];
    declare_chain(links);
    assert_int_equal(plan()->heap_count, 3);
    assert_int_equal(placed(links[1])->heap, placed(links[2])->heap);
}

TEST(no_heap_is_larger_than_the_device_allows)
{
    const uint64_t limit = 2ULL * TEXTURE_BYTES;
    use_device((fg_null_desc){.caps.max_heap_size = limit});
    fg_resource links[4];
    declare_chain(links);
    for (uint32_t i = 0; i < plan()->heap_count; i++)
        assert_true(plan()->heaps[i].size <= limit);
}

TEST(a_device_that_pools_shares_only_between_equal_shapes)
{
    use_device((fg_null_desc){.caps.pools = true});
    fg_resource links[4];
    declare_chain(links);
    assert_false(share_memory(links[0], links[2]) || share_memory(links[0], links[3]));
    begin();
    for (size_t i = 0; i < 3; i++) {
        links[i] = texture("link");
        draw("blur", i ? links[i - 1] : NOTHING, links[i], FG_CLEAR);
    }
    present("show", links[2]);
    submit();
    assert_true(share_memory(links[0], links[2]));
}
