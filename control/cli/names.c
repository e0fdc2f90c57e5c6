#include "control/cli/names.h"

#include "control/admin/flags.h"

const char *name_noun(enum command_id id, char noun[NOUN_BYTES])
{
    const char *name = commands[id]->name;
    snprintf(noun, NOUN_BYTES, "%.*s", (int)strcspn(name, " "), name);
    return noun;
}

const char *name_verb(enum command_id id)
{
    const char *blank = strchr(commands[id]->name, ' ');
    return blank ? blank + 1 : "";
}

static const char *plural_of(enum command_id id, char plural[NOUN_BYTES])
{
    size_t size = strlen(name_noun(id, plural));
    if (*name_verb(id))
        snprintf(plural + size, NOUN_BYTES - size, "%s", plural[size - 1] == 's' ? "es" : "s");
    return plural;
}

bool name_has_noun(enum command_id id, const char *word)
{
    char noun[NOUN_BYTES];
    return strcmp(word, name_noun(id, noun)) == 0 || strcmp(word, plural_of(id, noun)) == 0;
}

static enum command_id find_from(enum command_id id, const char *noun)
{
    while (id < COMMAND_COUNT && !name_has_noun(id, noun))
        id++;
    return id;
}

enum command_id name_find_noun(const char *word)
{
    return find_from(0, word);
}

bool name_is_first(enum command_id id)
{
    return name_find_noun(name_noun(id, (char[NOUN_BYTES]){0})) == id;
}

enum command_id name_next(enum command_id id)
{
    return find_from(id + 1, name_noun(id, (char[NOUN_BYTES]){0}));
}

const char *name_verbs(enum command_id id, char verbs[VERBS_BYTES])
{
    *verbs = '\0';
    for (size_t size = 0; id < COMMAND_COUNT && size < VERBS_BYTES; id = name_next(id))
        if (*name_verb(id))
            size +=
                snprintf(verbs + size, VERBS_BYTES - size, "%s%s", size ? ", " : "", name_verb(id));
    return verbs;
}

static enum command_id find(const char *noun, const char *verb)
{
    enum command_id id = name_find_noun(noun);
    while (id < COMMAND_COUNT && strcmp(verb, name_verb(id)) != 0)
        id = name_next(id);
    return id;
}

/* What a plural means by itself. */
static enum command_id find_listing(const char *word)
{
    enum command_id id = find(word, "list");
    id = id < COMMAND_COUNT ? id : find(word, "show");
    bool plural = id < COMMAND_COUNT && strcmp(word, plural_of(id, (char[NOUN_BYTES]){0})) == 0;
    return plural ? id : COMMAND_COUNT;
}

static void refuse_verb(enum command_id first, const char *verb, struct throng_error *error)
{
    char noun[NOUN_BYTES], verbs[VERBS_BYTES];
    struct guess guess = {.word = verb};
    name_noun(first, noun);
    for (enum command_id id = first; verb && id < COMMAND_COUNT; id = name_next(id))
        guess_offer(&guess, name_verb(id));
    if (verb && guess_is_close(&guess))
        error_set(error, THRONG_INVALID, "unknown command '%s %.80s'; did you mean '%s %s'?", noun,
                  verb, noun, guess.best);
    else if (verb)
        error_set(error, THRONG_INVALID, "unknown command '%s %.80s'; '%s' needs one of: %s", noun,
                  verb, noun, name_verbs(first, verbs));
    else
        error_set(error, THRONG_INVALID, "'%s' needs one of: %s", noun, name_verbs(first, verbs));
}

/* Words that other programs have. The nearest spelling would mislead: "drain" for "undrain". */
static bool refuse_foreign(const char *word, struct throng_error *error)
{
    static const char *const hints[][2] = {
        {"undrain", "did you mean 'drain --cancel'?"},
        {"resume", "did you mean 'drain --cancel'?"},
        {"version", "did you mean '--version'?"},
        {"stop", "run 'drain', and then send throngd SIGTERM"},
        {"shutdown", "run 'drain', and then send throngd SIGTERM"},
        {"start", "run throngd, or 'systemctl start throng'"},
        {"restart", "run 'drain', and then 'systemctl restart throng'"},
        {"logs", "did you mean 'events'?"},
    };
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        if (strcmp(word, hints[i][0]) == 0) {
            error_set(error, THRONG_INVALID, "unknown command '%s'; %s", word, hints[i][1]);
            return true;
        }
    }
    return false;
}

/* It may be a verb that came first, as in "list clients" and "kick 7", or a slip of the keys. */
static void refuse_noun(const char *word, const char *second, struct throng_error *error)
{
    enum command_id meant = second ? find(second, word) : COMMAND_COUNT;
    struct guess guess = {.word = word};
    for (enum command_id id = 0; id < COMMAND_COUNT; id++) {
        char noun[NOUN_BYTES];
        if (meant == COMMAND_COUNT && strcmp(word, name_verb(id)) == 0)
            meant = id;
        if (find_listing(plural_of(id, noun)) < COMMAND_COUNT)
            guess_offer(&guess, noun);
        guess_offer(&guess, name_noun(id, noun));
    }
    if (meant == COMMAND_COUNT && second && guess_is_close(&guess))
        meant = find(guess.best, second);
    if (meant == COMMAND_COUNT)
        guess_fail(&guess, "command", error);
    else
        error_set(error, THRONG_INVALID, "unknown command '%.80s'; did you mean '%s'?", word,
                  commands[meant]->name);
}

enum command_id name_take(char *const **words, struct throng_error *error)
{
    const char *noun = *(*words)++;
    const char *verb = **words && ***words && !is_flag(**words) ? **words : NULL;
    enum command_id id = verb ? find(noun, verb) : find_listing(noun);
    if (id < COMMAND_COUNT) {
        *words += verb != NULL;
        return id;
    }
    id = find(noun, "");
    if (id < COMMAND_COUNT)
        return id;
    if (refuse_foreign(noun, error))
        return COMMAND_COUNT;
    if (name_find_noun(noun) < COMMAND_COUNT)
        refuse_verb(name_find_noun(noun), verb, error);
    else
        refuse_noun(noun, verb, error);
    return COMMAND_COUNT;
}
