// Constructing, copying and assigning the objects of C++ ([class.init], [class.copy]). An object is made
// where it is to stay, so nothing is copied that C++17 does not copy. What the standard defines implicitly is
// expanded member by member where it is used.
#include "frontend/check/cxx.h"

// An array of more elements than this is gone through by a loop.
enum { MAX_EXPANDED = 16 };

typedef enum Operation { DEFAULT, DEFAULT_ZEROED, COPY, ASSIGN } Operation;

Expression *node_construct(Checker *checker, const Type *type, Location location) {
    Expression *node =
        node_new(checker, EXPRESSION_CONSTRUCT, type_unqualified(checker->arena, type), location);
    node->symbol = symbol_new(checker, SYMBOL_VARIABLE, NULL, type_reference(checker->arena, node->type));
    return node;
}

// A NULL value sets zeros.
static void entry_add(Checker *checker, Expression *node, uint64_t offset, const Type *type,
                      Expression *value) {
    if (value && expression_is_error(value)) node->type = value->type;
    vec_push(checker->arena, &node->initializer, (InitialValue){offset, type, value});
}

static void effect_add(Checker *checker, Expression *node, Expression *effect) {
    if (effect)
        entry_add(checker, node, 0, BASIC(VOID),
                  expression_is_error(effect) ? effect : convert(checker, effect, BASIC(VOID)));
}

static Expression *node_initialize(Checker *checker, Expression *place, Expression *value) {
    if (!value || expression_is_error(value)) return value;
    Expression *node = node_pair(checker, EXPRESSION_ASSIGN, BASIC(VOID), place, value);
    node->flags = INITIALIZES;
    return node;
}

// Makes `*place` safe to name many times, and returns what must run first.
static Expression *place_save(Checker *checker, Expression **place) {
    unsigned category = expression_is_lvalue(*place) ? IS_LVALUE : 0;
    Expression *object = node_materialize(checker, expression_as_place(checker, *place));
    Expression *address = node_address(checker, object, type_reference(checker->arena, object->type));
    Expression *saving = node_save(checker, &address);
    *place = node_dereference(checker, address);
    (*place)->flags = category;
    return saving;
}

// The same for what an implicit copy or assignment reads, which takes an lvalue as const.
static Expression *source_save(Checker *checker, Expression **source) {
    Expression *saving = place_save(checker, source);
    if (expression_is_lvalue(*source))
        (*source)->type = type_qualified(checker->arena, (*source)->type, QUALIFIER_CONST);
    return saving;
}

static Expression *bytes_load(Checker *checker, Expression *source) {
    if (!expression_is_place(source)) return source;
    usage_read(checker, source, false);
    return node_pair(checker, EXPRESSION_LOAD, type_unqualified(checker->arena, source->type), source, NULL);
}

static Expression *part_assign(Checker *checker, Expression *place, Expression *source);

static Expression *element_of(Checker *checker, Expression *array, Expression *index) {
    if (!array) return NULL;
    Expression *element = element_make(checker, array, index, array->location);
    element->flags &= array->flags | ~IS_LVALUE;
    return element;
}

static Expression *element_operate(Checker *checker, Operation operation, Expression *array,
                                   Expression *source, Expression *index) {
    Expression *place = element_of(checker, array, index);
    source = element_of(checker, source, index);
    if (operation == ASSIGN) return part_assign(checker, place, source);
    return node_initialize(
        checker, place,
        source ? object_copy(checker, source, place->type, true)
               : object_default(checker, place->type, operation == DEFAULT_ZEROED, array->location));
}

static Expression *elements_loop(Checker *checker, Operation operation, Expression *array,
                                 Expression *source) {
    Location location = array->location;
    Expression *counter = node_temporary(checker, BASIC(LONG), location),
               *index = convert_to_value(checker, counter);
    Expression *effect = element_operate(checker, operation, array, source, index);
    if (!effect || expression_is_error(effect)) return effect;
    Expression *length = node_extent(checker, array->type->array.extent, location);
    Expression *next =
        node_binary(checker, IR_ADD, BASIC(LONG), index, constant_integer(checker, BASIC(LONG), 1, location));
    Expression *loop = node_new(checker, EXPRESSION_STATEMENTS, BASIC(VOID), location);
    loop->statements =
        checker_new(checker, Statement, STATEMENT_LOOP, location,
                    node_binary(checker, IR_SLT, BASIC(BOOL), index, length),
                    checker_new(checker, Statement, STATEMENT_EXPRESSION, location, .expression = effect),
                    .loop.continue_label = arena_new(checker->arena, Label),
                    .loop.step = node_pair(checker, EXPRESSION_ASSIGN, BASIC(LONG), counter, next));
    return node_comma(checker,
                      node_pair(checker, EXPRESSION_ASSIGN, BASIC(LONG), counter,
                                constant_integer(checker, BASIC(LONG), 0, location)),
                      loop);
}

// Both arrays can be named many times. Gives the effect, which may be NULL.
static Expression *elements_operate(Checker *checker, Operation operation, Expression *array,
                                    Expression *source) {
    if (type_size(array->type) > MAX_EXPANDED * type_size(type_element(array->type)))
        return elements_loop(checker, operation, array, source);
    Expression *effects = NULL;
    for (int64_t i = 0; i < array->type->array.extent.length; i++) {
        Expression *effect = element_operate(checker, operation, array, source,
                                             constant_integer(checker, BASIC(LONG), i, array->location));
        if (!effect || expression_is_error(effect)) return effect;
        effects = node_comma(checker, effects, effect);
    }
    return effects;
}

Expression *member_default(Checker *checker, const Tag *owner, const Member *member, Symbol *self,
                           uint64_t offset, bool zeroes, Location location) {
    if (type_is_error(member->type)) return &checker->error;
    if (!member->initializer) return object_default(checker, member->type, zeroes, location);
    Context outer = context_turn(checker, owner->scope, owner->visible_until);
    checker->context.uses = outer.uses;
    checker->context.is_unevaluated = outer.is_unevaluated;
    checker->context.sees_host = outer.sees_host;
    checker->context.in_parameters = true;
    Expression *node = node_construct(checker, member->type, location), *binding = NULL;
    Expression *object = node_member(checker, node_referred(checker, self, location),
                                     &(Member){.type = owner->type, .offset = offset});
    Expression *address = node_address(checker, object, type_reference(checker->arena, owner->type));
    binding = node_save(checker, &address);
    checker->context.self = binding->left->symbol;
    const Type *type = member->type;
    node->initializer = initializer_check(checker, &type, member->initializer);
    bool uses_self = checker->context.self->usage.is_used;
    checker->context = outer;
    Expression *value = !type_is_aggregate(type) ? vec_last(&node->initializer).value : node;
    if (!value) value = constant_integer(checker, type_unqualified(checker->arena, type), 0, location);
    return uses_self ? node_comma(checker, binding, value) : value;
}

// Initializes each member that `given` has no entries for. Of a union that is at most one.
static void members_construct(Checker *checker, Expression *node, const Initializer *given) {
    const Tag *tag = node->symbol->type->base->tag;
    bool is_union = tag->keyword == TOKEN_UNION, any_is_given = false;
    for (uint32_t i = 0; given && i < tag->members.count; i++) any_is_given |= given[i].count != 0;
    for (uint32_t i = 0; i < tag->members.count; i++) {
        const Member *member = &tag->members.items[i];
        bool is_given = given && given[i].count, is_anonymous = !member->name && !member->is_base;
        if (!is_given && member->type->is_reference && !member->initializer)
            report_error(checker, node->location, "the reference '%s' needs an initializer",
                         member->name->text);
        bool has_default = is_union
                               ? member->initializer && !any_is_given
                               : !is_given || (is_anonymous && member->type->tag->keyword != TOKEN_UNION);
        Expression *value =
            has_default ? member_default(checker, tag, member, node->symbol, 0, false, node->location) : NULL;
        if (value) entry_add(checker, node, member->offset, member->type, value);
        if (is_given)
            vec_each (entry, &given[i]) entry_add(checker, node, entry->offset, entry->type, entry->value);
    }
}

static Expression *implicit_default(Checker *checker, const Type *type, bool zeroes, Location location) {
    Expression *node = node_construct(checker, type, location);
    if (zeroes) entry_add(checker, node, 0, node->type, NULL);
    if (type->kind == TYPE_RECORD)
        members_construct(checker, node, NULL);
    else
        effect_add(checker, node,
                   elements_operate(checker, zeroes ? DEFAULT_ZEROED : DEFAULT,
                                    node_referred(checker, node->symbol, location), NULL));
    return node;
}

static Symbols constructors_find(Checker *checker, const Type *type) {
    return lookup_member(checker, type->tag->scope, checker->constructor_name, WANT_ANY).functions;
}

static Function *constructor_choose(Checker *checker, const Type *type, const CallSite *site,
                                    bool is_direct) {
    Symbols constructors = constructors_find(checker, type);
    if (!lookup_check(checker, &(Lookup){constructors.items[0], .functions = constructors},
                      &(Token){.location = site->location}))
        return NULL;
    Choice choice = overload_choose(checker, &constructors, site, ALLOW_IMPLICIT, is_direct, NULL);
    if (!choice.symbol) overload_report(checker, &constructors, site, choice.is_ambiguous);
    return choice.function;
}

// A trait asks for the host's constructors too.
static bool needs_construction(Checker *checker, const Type *type, Location location) {
    const Tag *tag = type_class(type);
    return tag && type_complete(checker, tag->type, location) && type_is_complete(type) &&
           (tag->needs_construction || (checker->context.sees_host && tag->has_custom_default));
}

Expression *object_default(Checker *checker, const Type *type, bool zeroes, Location location) {
    const Tag *tag = type_class(type);
    if (!needs_construction(checker, type, location)) return NULL;
    if (!nesting_enter(checker, location)) return &checker->error;
    CallSite site = {.name = tag->name, location};
    bool has_constructors = type->kind == TYPE_RECORD && class_has_constructors(checker, tag);
    Function *constructor = has_constructors ? constructor_choose(checker, type, &site, true) : NULL;
    Expression *value = has_constructors && !constructor ? &checker->error
                        : constructor && !constructor->is_implicit
                            ? constructor_call(checker, type, constructor, &site)
                            : implicit_default(checker, type, zeroes, location);
    nesting_leave(checker);
    return value;
}

static Expression *implicit_copy(Checker *checker, Expression *source, const Type *type) {
    const Tag *tag = type_class(type);
    bool is_bytewise = true;
    if (tag)
        vec_each (member, &tag->members)
            is_bytewise &= !type_class(member->type) || !type_class(member->type)->has_custom_copy;
    if (!tag ||
        (type->kind == TYPE_ARRAY ? !tag->has_custom_copy : is_bytewise || tag->keyword == TOKEN_UNION))
        return bytes_load(checker, source);
    Expression *node = node_construct(checker, type, source->location);
    effect_add(checker, node, source_save(checker, &source));
    if (type->kind == TYPE_ARRAY) {
        effect_add(
            checker, node,
            elements_operate(checker, COPY, node_referred(checker, node->symbol, node->location), source));
        return node;
    }
    vec_each (member, &tag->members)
        entry_add(checker, node, member->offset, member->type,
                  object_copy(checker, node_field(checker, source, member), member->type, true));
    return node;
}

static Expression *temporary_as_lvalue(Checker *checker, Expression *temporary) {
    Expression *object = node_materialize(checker, temporary);
    return node_dereference(checker,
                            node_address(checker, object, type_reference(checker->arena, temporary->type)));
}

Expression *implicit_source(Checker *checker, const Function *function, Expression *source) {
    const Type *parameter = vec_last(&function->type->signature->parameters).symbol->type;
    if (!function->prototype || !parameter->is_reference || parameter->is_rvalue ||
        expression_is_lvalue(source) || !class_derivation(checker, source->type, parameter->base).exists)
        return source;
    return temporary_as_lvalue(checker, source);
}

// An inherited constructor makes its base, and the rest starts as it would by default.
Expression *constructor_call(Checker *checker, const Type *type, Function *constructor, CallSite *site) {
    if (!destructor_check(checker, type, site->location)) return &checker->error;
    if (constructor->is_implicit && !constructor->is_deleted) {
        if (!site->arguments.count) return implicit_default(checker, type, true, site->location);
        Expression *source = implicit_source(checker, constructor, site->arguments.items[0]);
        if (!class_derivation(checker, source->type, type).exists)
            return convert_to_assign(checker, source, type, "the object");
        return implicit_copy(checker, object_to_base(checker, source, type), type);
    }
    Expression *node = node_construct(checker, type, site->location);
    site->object = node_referred(checker, node->symbol, site->location);
    Expression *call = call_make(checker, constructor->symbol, constructor, site);
    if (constructor->owner == type->tag || expression_is_error(call)) {
        effect_add(checker, node, call);
        return node;
    }
    Initializer *given = arena_array(checker->arena, Initializer, type->tag->members.count);
    uint32_t base = 0;
    while (!class_derivation(checker, type->tag->members.items[base].type, constructor->owner->type).exists)
        base++;
    vec_push(checker->arena, &given[base], (InitialValue){0, BASIC(VOID), call});
    members_construct(checker, node, given);
    return node;
}

Expression *object_construct(Checker *checker, const Type *type, Expressions arguments, bool is_direct,
                             Location location) {
    Expression *only = arguments.count == 1 ? arguments.items[0] : NULL;
    if (only && type_matches(only->type, type) && !expression_is_place(only) && !expression_is_lvalue(only))
        return only;
    CallSite site = {.name = type->tag->name, location, arguments};
    Function *constructor = constructor_choose(checker, type, &site, is_direct);
    // A class may copy its own parts, whatever the caller may.
    bool copies = only && class_derivation(checker, only->type, type).exists;
    return constructor && (copies || function_check_access(checker, constructor->symbol, location))
               ? constructor_call(checker, type, constructor, &site)
               : &checker->error;
}

Expression *object_copy(Checker *checker, Expression *source, const Type *type, bool is_direct) {
    if (!nesting_enter(checker, source->location)) return &checker->error;
    Expressions arguments = {0};
    vec_push(checker->arena, &arguments, source);
    Expression *value = type->kind == TYPE_RECORD && type->tag->has_constructors &&
                                (type->tag->has_custom_copy || source->type->tag != type->tag)
                            ? object_construct(checker, type, arguments, is_direct, source->location)
                            : implicit_copy(checker, object_to_base(checker, source, type), type);
    nesting_leave(checker);
    return value;
}

static Expression *part_assign(Checker *checker, Expression *place, Expression *source) {
    const Tag *tag = type_class(place->type);
    if (!tag || !tag->has_custom_assignment)
        return node_initialize(checker, place, bytes_load(checker, source));
    if (place->type->kind == TYPE_ARRAY) return elements_operate(checker, ASSIGN, place, source);
    Expression *call =
        call_operator(checker, &(Token){TOKEN_ASSIGN, .location = place->location}, &place, &source);
    return effect_make(checker, call);
}

Expression *object_assign(Checker *checker, Expression *place, Expression *source) {
    const Type *type = place->type->tag->type;
    place = expression_as_place(checker, place);
    if (!(place->flags & IS_LVALUE)) // a temporary object may be assigned to
        place = temporary_as_lvalue(checker, place);
    if (!place_check_writable(checker, place, place->location)) return &checker->error;
    if (!class_derivation(checker, source->type, type).exists)
        source = convert_to_assign(checker, source, type, "the left side");
    if (expression_is_error(source)) return source;
    source = object_to_base(checker, source, type);
    bool is_bytewise = true;
    vec_each (member, &type->tag->members)
        is_bytewise &= !type_class(member->type) || !type_class(member->type)->has_custom_assignment;
    if (is_bytewise || type->tag->keyword == TOKEN_UNION) {
        Expression *assignment =
            node_pair(checker, EXPRESSION_ASSIGN, type, place, bytes_load(checker, source));
        usage_write(place);
        assignment->flags = STANDS_FOR_PLACE;
        return assignment;
    }
    Expression *effects = source_save(checker, &source);
    effects = node_comma(checker, effects, place_save(checker, &place));
    vec_each (member, &type->tag->members) {
        Expression *effect = steps_take(checker, 1, place->location)
                                 ? part_assign(checker, node_field(checker, place, member),
                                               node_field(checker, source, member))
                                 : &checker->error;
        if (effect && expression_is_error(effect)) return effect;
        if (effect) effects = node_comma(checker, effects, effect);
    }
    return node_dereference(checker, node_comma(checker, effects, place->left));
}

static Expression *value_initialize(Checker *checker, const Type *type, Location location) {
    if (type->is_reference) return report_error(checker, location, "a reference needs an initializer");
    if (type_is_scalar(type))
        return constant_integer(checker, type_unqualified(checker->arena, type), 0, location);
    if (!host_constructor_check(checker, type, location)) return &checker->error;
    const Tag *tag = type_class(type);
    bool is_constructed = needs_construction(checker, type, location);
    if (is_constructed && class_has_constructors(checker, tag) && checker->context.trial) {
        Function *constructor =
            constructor_choose(checker, tag->type, &(CallSite){.name = tag->name, location}, true);
        if (!constructor || !function_check_access(checker, constructor->symbol, location))
            return &checker->error;
    }
    if (is_constructed) return object_default(checker, type, true, location);
    Expression *value = node_construct(checker, type, location);
    entry_add(checker, value, 0, value->type, NULL);
    return value;
}

static bool has_default_constructor(Checker *checker, const Type *type, Location location) {
    Symbols constructors = constructors_find(checker, type);
    Choice choice = overload_choose(checker, &constructors, &(CallSite){.name = type->tag->name, location},
                                    ALLOW_IMPLICIT, true, NULL);
    return choice.symbol || choice.is_ambiguous;
}

// Braces prefer to make a std::initializer_list of all that they hold. NULL if they cannot.
static Expression *list_construct(Checker *checker, const Type *type, const Expressions *elements,
                                  const Token *token) {
    SyntaxInitializer *list = checker_new(checker, SyntaxInitializer, .token = token),
                      **end = &list->elements;
    vec_each (element, elements) end = &(*end = syntax_initializer(checker, *element))->next;
    if (initializer_list_element(checker, type))
        return elements->count == 1 && type_matches(elements->items[0]->type, type)
                   ? NULL
                   : initializer_list_make(checker, type, list);
    Symbols constructors = constructors_find(checker, type);
    CallSite site = {.name = type->tag->name, token->location};
    vec_push(checker->arena, &site.arguments, list_check(checker, list));
    Function *constructor = list_constructor_choose(checker, &constructors, &site);
    return constructor ? constructor_call(checker, type, constructor, &site) : NULL;
}

Expression *object_initialize(Checker *checker, const Type *type, const SyntaxInitializer *syntax) {
    Location location = syntax->token->location;
    Expressions arguments = {0};
    syntax_each (element, syntax->elements) {
        if (element->designators)
            return report_error(checker, element->token->location,
                                "'%s' has constructors, so it takes no designators", NAME_OF(type));
        vec_push(checker->arena, &arguments,
                 element->expression ? expression_check(checker, element->expression)
                                     : list_check(checker, element));
        if (expression_is_error(vec_last(&arguments))) return &checker->error;
    }
    if (type_is_error(type)) return &checker->error;
    bool has_constructors = type->kind == TYPE_RECORD && class_has_constructors(checker, type->tag);
    Expression *made = has_constructors && !syntax->in_parentheses &&
                               (arguments.count || !has_default_constructor(checker, type, location))
                           ? list_construct(checker, type, &arguments, syntax->token)
                           : NULL;
    if (made) return made;
    if (!arguments.count) return value_initialize(checker, type, location);
    if (has_constructors) return object_construct(checker, type, arguments, syntax->is_direct, location);
    if (arguments.count == 1 && type->kind != TYPE_ARRAY)
        return convert_directly(checker, arguments.items[0], type);
    if (type->kind != TYPE_RECORD)
        return report_error(checker, location, "'%s' takes %s", NAME_OF(type),
                            type->kind == TYPE_ARRAY ? "a list in braces" : "just one value");
    return report_error(checker, location, "'%s' has no __device__ constructor%s", NAME_OF(type),
                        type->tag->is_encapsulated ? "" : "; list its members in braces");
}

// Gives the index of the member that an initializer names, or holds what it names, and where that lies.
static int32_t target_find(Checker *checker, const Tag *tag, const SyntaxDeclarator *syntax, Member *target) {
    const SyntaxPath *path = syntax->path;
    const Binding *field = path->qualifier || path->has_arguments
                               ? NULL
                               : scope_member(checker, tag->scope, syntax->name->name, SPACE_ORDINARY);
    if (field && field->symbol->kind == SYMBOL_FIELD && field->symbol->owner == tag) {
        for (*target = tag->members.items[field->symbol->index]; !target->name;) {
            uint64_t offset = target->offset;
            *target = *tag_find_member(checker, target->type, syntax->name);
            target->offset += offset;
        }
        return (int32_t)field->symbol->index;
    }
    const Type *type = path_type(checker, syntax->name, path);
    if (type_is_error(type)) return -1;
    *target = (Member){.type = type};
    if (type_matches(type, tag->type)) return (int32_t)tag->members.count;
    vec_each (member, &tag->members) {
        *target = *member;
        if (member->is_base && type_matches(member->type, type))
            return (int32_t)(member - tag->members.items);
    }
    report_error(checker, syntax->name->location, "'%s' is no base of '%s'", NAME_OF(type),
                 NAME_OF(tag->type));
    return -1;
}

// Members are initialized in the order of their declarations, unless another constructor does it all.
void constructor_start(Checker *checker, const Function *constructor) {
    const Tag *tag = constructor->owner;
    Location location = constructor->definition->last->name->location;
    Expression *node = node_construct(checker, tag->type, location);
    Initializer *given = arena_array(checker->arena, Initializer, tag->members.count + 1);
    syntax_each (syntax, constructor->definition->function.initializers) {
        Member target;
        int32_t index = target_find(checker, tag, syntax, &target);
        if (index < 0) return;
        Initializer entries = initializer_check(checker, &target.type, syntax->initializer);
        vec_each (entry, &entries)
            vec_push(checker->arena, &given[index],
                     (InitialValue){target.offset + entry->offset, entry->type, entry->value});
    }
    node->initializer = given[tag->members.count];
    if (!node->initializer.count) members_construct(checker, node, given);
    statement_add(checker, STATEMENT_EXPRESSION, location,
                  node_initialize(checker, node_referred(checker, checker->context.self, location), node));
}

// One that does something. It may be defined long after its class, so it is sought only for an object.
static Location destructor_find(Checker *checker, const Type *type) {
    Tag *tag = type_class(type);
    if (!tag || !tag->has_destructor || !steps_take(checker, 1, tag->location)) return 0;
    member_find_destructor(checker, tag);
    Location found = tag->destructor;
    for (uint32_t i = 0; !found && tag->keyword != TOKEN_UNION && i < tag->members.count; i++)
        found = destructor_find(checker, tag->members.items[i].type);
    return found;
}

bool destructor_check(Checker *checker, const Type *type, Location location) {
    Location destructor = checker->context.is_unevaluated ? 0 : destructor_find(checker, type);
    if (!destructor) return true;
    report_error(checker, location, "destructors that do something are not supported, and '%s' needs one",
                 NAME_OF(type_class(type)->type));
    report_previous(checker, destructor);
    return false;
}
