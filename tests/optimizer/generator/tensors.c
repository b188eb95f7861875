// Tensors, the memory behind them, and the places in them that a thread may touch.
#include "tests/optimizer/generator/generator.h"

enum { MOST_TENSORS = 9, LARGEST_INPUT = 1 << 18, LARGEST_VARIABLE = 4096 };

Tensor *tensor_new(Generator *generator, Role role, const Element *element, int rank, const Index *extents) {
    Tensor *tensor = arena_new(generator->arena, Tensor);
    *tensor = (Tensor){.name = name_make(generator, "a"),
                       .role = role,
                       .element = element,
                       .is_exact = true,
                       .view.rank = rank};
    for (int i = 0; i < rank; i++) {
        tensor->extents[i] = extents[i];
        tensor->view.extents[i] = tensor->view.room[i] = extents[i].low;
    }
    vec_push(generator->arena, &generator->tensors, tensor);
    return tensor;
}

static void view_reserve(Generator *generator, const View *view) {
    Buffer *buffer = &generator->program->buffers.items[view->buffer];
    int64_t end = view->offset + view_stride(view, -1) + between(generator, 0, 3);
    if (end > buffer->count) buffer->count = end;
}

static bool buffer_is_open(const Generator *generator, uint32_t index) {
    vec_each (tensor, &generator->tensors)
        if ((*tensor)->home == HOME_MODULE && (*tensor)->view.buffer == index) return false;
    return generator->program->buffers.items[index].content == CONTENT_DATA;
}

static bool variable_suits(Generator *generator, const Tensor *tensor) {
    int64_t bytes = view_stride(&tensor->view, -1) * (int64_t)tensor->element->size;
    return generator->has_variables && bytes <= LARGEST_VARIABLE &&
           generator->tensors.count <= MOST_TENSORS && chance(generator, 70);
}

static void buffer_add(Generator *generator, Tensor *tensor, Content content) {
    Program *program = generator->program;
    tensor->view.buffer = program->buffers.count;
    vec_push(generator->arena, &program->buffers,
             (Buffer){.element = tensor->element,
                      .content = content,
                      .count = tensor->view.offset + view_stride(&tensor->view, -1),
                      .is_written = tensor->role != ROLE_INPUT});
}

static void variable_allocate(Generator *generator, Tensor *tensor, Content content) {
    tensor->home = HOME_MODULE;
    tensor->is_pointer = false;
    tensor->is_const &= chance(generator, 60);
    buffer_add(generator, tensor, content);
}

void tensor_allocate_apart(Generator *generator, Tensor *tensor, Content content) {
    tensor->home = HOME_PARAMETER;
    (variable_suits(generator, tensor) ? variable_allocate : buffer_add)(generator, tensor, content);
}

// A tensor has a buffer of its own, follows another in one, or overlaps others that are only read.
void tensor_allocate(Generator *generator, Tensor *tensor) {
    Program *program = generator->program;
    View *view = &tensor->view;
    tensor->home = HOME_PARAMETER;
    view->buffer = 0;
    while (view->buffer < program->buffers.count &&
           (program->buffers.items[view->buffer].element != tensor->element || chance(generator, 80) ||
            !buffer_is_open(generator, view->buffer)))
        view->buffer++;
    if (view->buffer == program->buffers.count)
        vec_push(generator->arena, &program->buffers, (Buffer){.element = tensor->element});
    Buffer *buffer = &program->buffers.items[view->buffer];
    buffer->is_written |= tensor->role != ROLE_INPUT;
    view->offset =
        (buffer->is_written ? buffer->count : 0) + (chance(generator, 25) ? between(generator, 1, 5) : 0);
    view_reserve(generator, view);
}

static void parameter_shape(Generator *generator, Tensor *tensor) {
    View *view = &tensor->view;
    tensor->is_pointer = chance(generator, generator->pointer_percent);
    tensor->is_flat = tensor->is_pointer || chance(generator, 15);
    tensor->is_exact = !tensor->is_pointer && (!tensor->is_flat || tensor->role == ROLE_INPUT);
    for (int i = 1; i < view->rank; i++)
        if (chance(generator, 20))
            view->room[i] += chance(generator, 50) ? -view->room[i] & 3 : between(generator, 1, 3);
}

// The same tensor again, or the same cells a channel or two further on.
static void twin_make(Generator *generator, const Tensor *first, int channel, int64_t slack) {
    Tensor *twin = arena_copy(generator->arena, first, sizeof *first);
    twin->name = name_make(generator, "a");
    twin->is_const = chance(generator, 40);
    if (channel >= 0) twin->view.offset += between(generator, 0, slack) * view_stride(&twin->view, channel);
    view_reserve(generator, &twin->view);
    vec_push(generator->arena, &generator->tensors, twin);
}

// An input that holds what the launch before wrote to `output`.
static void partner_make(Generator *generator, Tensor *output) {
    Tensor *input = arena_copy(generator->arena, output, sizeof *output);
    input->name = name_make(generator, "a");
    input->partner = output;
    output->partner = input;
    buffer_add(generator, input, CONTENT_DATA);
    input->role = ROLE_INPUT;
    input->is_const = true;
    vec_push(generator->arena, &generator->tensors, input);
}

// One that only its maker writes. It has a last dimension of channels if `length` is not NULL.
static Tensor *hidden_output_make(Generator *generator, const Element *element, const Index *length,
                                  Content content) {
    Index extents[VIEW_MAX_RANK] = {0};
    int rank = generator->rank;
    for (int i = 0; i < rank; i++) extents[i] = generator->domain[rank - 1 - i];
    if (length) extents[rank] = *length;
    Tensor *tensor = tensor_new(generator, ROLE_HIDDEN, element, rank + (length != NULL), extents);
    for (int i = 0; i < tensor->view.rank; i++) tensor->axes[i] = i < rank ? rank - 1 - i : CHANNEL;
    parameter_shape(generator, tensor);
    tensor->home = HOME_PARAMETER;
    buffer_add(generator, tensor, content);
    return tensor;
}

Tensor *rows_make(Generator *generator, const Element *element, Index length) {
    return hidden_output_make(generator, element, &length, CONTENT_DATA);
}

static void output_make(Generator *generator, const Element *element) {
    int axes[VIEW_MAX_RANK], rank = 0, channel = -1;
    bool is_transposed = chance(generator, 12), has_channels = chance(generator, 40);
    if (has_channels && chance(generator, 35)) axes[channel = rank++] = CHANNEL;
    for (int i = 0; i < generator->rank; i++) axes[rank++] = is_transposed ? i : generator->rank - 1 - i;
    if (has_channels && channel < 0) axes[channel = rank++] = CHANNEL;
    Index extents[VIEW_MAX_RANK] = {0};
    for (int i = 0; i < rank; i++)
        extents[i] =
            i == channel
                ? size_make(generator, number_of(generator, 2, 3, 4, 4, 8, generator->is_large ? 2 : 19))
                : generator->domain[axes[i]];
    Tensor *tensor = tensor_new(generator, ROLE_OWNED, element, rank, extents);
    for (int i = 0; i < rank; i++) tensor->axes[i] = axes[i];
    tensor->is_mirrored = chance(generator, 8);
    parameter_shape(generator, tensor);
    bool has_twin = tensor->has_twin = chance(generator, 25);
    int64_t slack = has_twin && has_channels ? between(generator, 0, 2) : 0;
    if (slack) tensor->view.room[channel] += slack;
    tensor_allocate(generator, tensor);
    if (has_twin)
        twin_make(generator, tensor, channel, slack);
    else if (generator->launch_count > 1 && chance(generator, 60))
        partner_make(generator, tensor);
}

// The first gets the results.
void outputs_make(Generator *generator) {
    output_make(generator,
                chance(generator, 75) ? &elements[chance(generator, 40)] : element_choose(generator));
    if (chance(generator, 40)) output_make(generator, element_choose(generator));
    if (generator->loves_reals && chance(generator, 45))
        generator->approximations = hidden_output_make(generator, word_element, NULL, CONTENT_APPROXIMATIONS);
}

static Index index_flatten(Generator *generator, const Tensor *tensor, const Index *indices) {
    Index flat = indices[0];
    for (int i = 1; i < tensor->view.rank; i++) {
        int64_t room = tensor->view.room[i];
        Index pitch = room == tensor->extents[i].low ? tensor->extents[i] : size_make(generator, room);
        flat = index_add(generator, index_multiply(generator, flat, pitch), indices[i]);
    }
    return flat;
}

bool risk_take(Generator *generator, int rarity) {
    bool is_in_loop = generator->scope.trips > 1;
    if (!chance(generator, generator->risk_percent / rarity / (is_in_loop ? 1 : 4))) return false;
    if (!--generator->risks_left) generator->risk_percent = 0;
    return true;
}

// A risk is an index that goes unguarded, or is guarded as if the extent were one more.
static Index index_admit(Generator *generator, const Tensor *tensor, int dimension, Index index,
                         const char **guard) {
    Index extent = tensor->extents[dimension];
    if (tensor->is_exact && (index.low < 0 || index.high >= extent.low) && risk_take(generator, 1)) {
        if (chance(generator, 70)) return index;
        extent = index_shift(generator, extent, 1);
    }
    return index_fit(generator, index, extent, guard);
}

// The reference checks every index, so a mistake of the generator's shows too.
const char *element_spell(Generator *generator, const Tensor *tensor, const Index *indices) {
    const Tensor *whole = tensor->whole ?: tensor;
    Text text = {.arena = generator->arena};
    text_add(&text, tensor->name);
    if (tensor->home == HOME_MODULE) text_add(&text, TOPIC("module_variable"));
    if (tensor->home == HOME_PARAMETER && !tensor->view.rank)
        text_add(&text, tensor->element->scalar ? TOPIC("float_argument") : TOPIC("struct_argument"));
    for (int i = 0; i < tensor_rank(tensor); i++) {
        int dimension = i + (whole != tensor);
        text_format(
            &text, "[" REFERENCE("at(\"%s\", %d, %ld, ") "%s" REFERENCE(")") "]", whole->name, dimension,
            whole->is_flat ? view_stride(&whole->view, -1) : whole->view.extents[dimension], indices[i].text);
    }
    return text.data;
}

static Place place_spell(Generator *generator, const Tensor *tensor, const Index *indices,
                         const char *guard) {
    Index flat = tensor->is_flat ? index_flatten(generator, tensor, indices) : (Index){0};
    return (Place){element_spell(generator, tensor, tensor->is_flat ? &flat : indices), guard,
                   tensor->element};
}

Place place_at(Generator *generator, const Tensor *tensor, const Index *indices) {
    Index admitted[VIEW_MAX_RANK] = {0};
    const char *guard = NULL;
    for (int i = 0; i < tensor->view.rank; i++)
        admitted[i] = index_admit(generator, tensor, i, indices[i], &guard);
    return place_spell(generator, tensor, admitted, guard);
}

Place place_owned(Generator *generator, const Tensor *tensor, Index channel) {
    Index indices[VIEW_MAX_RANK] = {0};
    const char *guard = NULL;
    for (int i = 0; i < tensor->view.rank; i++) {
        int axis = tensor->axes[i];
        indices[i] = axis == CHANNEL ? index_admit(generator, tensor, i, channel, &guard)
                                     : generator->scope.coordinates[axis];
        if (!axis && tensor->is_mirrored)
            indices[i] =
                index_subtract(generator, index_shift(generator, generator->domain[0], -1), indices[i]);
    }
    return place_spell(generator, tensor, indices, guard);
}

Place place_field(Generator *generator, Place place) {
    place.text = spell(generator, "%s%s%s", place.text,
                       random_item(&generator->random, place.element->fields), element_topic(place.element));
    return place;
}

static Tensor *tensor_choose(Generator *generator, Role role, bool to_write) {
    Tensor *chosen = NULL;
    int seen = 0;
    vec_each (tensor, &generator->tensors)
        if ((*tensor)->role == role && !(to_write && (*tensor)->is_const) && !between(generator, 0, seen++))
            chosen = *tensor;
    return chosen;
}

// An input that the indices just fit, or overrun a little, as a stencil's do. NULL if it would be too large.
Tensor *input_make(Generator *generator, const Element *element, int rank, const Index *indices) {
    int64_t numbers[VIEW_MAX_RANK], count = 1;
    for (int i = 0; i < rank; i++) {
        numbers[i] = indices[i].high + 1 -
                     (chance(generator, (generator->is_plain ? 10 : 25) + generator->risk_percent / 2)
                          ? number_of(generator, 1, 1, 2, 3)
                          : 0);
        if (numbers[i] < 1) numbers[i] = 1;
        if (chance(generator, 25)) numbers[i] += -numbers[i] & 3;
        count *= numbers[i];
    }
    if (count > LARGEST_INPUT) return NULL;
    Index extents[VIEW_MAX_RANK] = {0};
    for (int i = 0; i < rank; i++) extents[i] = size_make(generator, numbers[i]);
    Tensor *tensor = tensor_new(generator, ROLE_INPUT, element, rank, extents);
    tensor->is_const = chance(generator, 85);
    if (variable_suits(generator, tensor)) {
        variable_allocate(generator, tensor, CONTENT_DATA);
        return tensor;
    }
    parameter_shape(generator, tensor);
    tensor_allocate(generator, tensor);
    return tensor;
}

static void indices_make(Generator *generator, int rank, Index *indices) {
    bool follows_data = chance(generator, 40);
    for (int i = 0; i < rank; i++) {
        int axis = rank - 1 - i;
        indices[i] = index_make(generator, 2);
        if (!follows_data || axis >= generator->rank) continue;
        Index own = generator->scope.coordinates[axis];
        indices[i] = indices[i].high < 8 ? index_add(generator, own, indices[i])
                                         : index_shift(generator, own, number_of(generator, -1, 0, 0, 1));
    }
}

// A tensor that may be read anywhere, and indices that suit it.
Tensor *source_choose(Generator *generator, Index indices[VIEW_MAX_RANK]) {
    Tensor *tensor = chance(generator, 75) ? tensor_choose(generator, ROLE_EXCHANGED, false) : NULL;
    if (!tensor && chance(generator, 40)) tensor = tensor_choose(generator, ROLE_PRIVATE, false);
    if (!tensor && (generator->tensors.count >= MOST_TENSORS ||
                    chance(generator, generator->launch_count > 1 ? 55 : 30)))
        tensor = tensor_choose(generator, ROLE_INPUT, false);
    for (int rank = (int)number_of(generator, 1, 2, generator->rank); !tensor; rank = 1) {
        indices_make(generator, rank, indices);
        if ((tensor = input_make(generator, element_choose(generator), rank, indices))) return tensor;
    }
    indices_make(generator, tensor->view.rank, indices);
    return tensor;
}

Place cell_at(Generator *generator, bool to_write, Index channel) {
    return place_owned(generator, tensor_choose(generator, ROLE_OWNED, to_write), channel);
}

Place cell_choose(Generator *generator, bool to_write) {
    return cell_at(generator, to_write,
                   chance(generator, 55) ? index_constant(generator, between(generator, 0, 1))
                                         : index_make(generator, 1));
}

Place place_to_read(Generator *generator) {
    if (generator->scope.owns && chance(generator, 15)) return cell_choose(generator, false);
    Index indices[VIEW_MAX_RANK];
    const Tensor *tensor = source_choose(generator, indices);
    return place_at(generator, tensor, indices);
}

Place place_to_write(Generator *generator) {
    const Tensor *array = tensor_choose(generator, ROLE_PRIVATE, true);
    if (array && chance(generator, 50))
        return place_at(generator, array, (Index[]){index_make(generator, 1)});
    if (!generator->scope.owns) return (Place){0};
    Place place = cell_choose(generator, true),
          other = chance(generator, 10) ? cell_choose(generator, true) : place;
    // `&` lets the last index be the extent, so a mistake there would go unchecked.
    if (!generator->program->may_fault && other.text != place.text && other.element == place.element &&
        !other.guard)
        place.text =
            spell(generator, "(*(%s ? &%s : &%s))", condition_make(generator, 0), place.text, other.text);
    return place;
}
