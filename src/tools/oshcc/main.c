/* oshcc and oshc++: run the C or C++ compiler with the flags that an OpenSHMEM program needs. */
#include "config.h"

#include "tools/common/tool.h"
#include "tools/oshcc/oshcc.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef STRATA_WRAP_CXX
const char strata_tool_name[] = "oshc++";
#define COMPILER_SETTING "SHMEM_CXX"
#define SYSTEM_COMPILER "c++"
#else
const char strata_tool_name[] = "oshcc";
#define COMPILER_SETTING "SHMEM_CC"
#define SYSTEM_COMPILER "cc"
#endif

/* Counts the wrappers above this one, in case the compiler is a script or link that leads back. */
#define DEPTH_VARIABLE "STRATA_WRAPPER_DEPTH"

static bool names_a_wrapper(const struct strata_words *command)
{
    static const char *const wrappers[] = {"oshcc",   "oshc++",   "oshCC",   "oshcxx",
                                           "shmemcc", "shmemc++", "shmemCC", "shmemcxx"};
    for (size_t word = 0; word < command->count; word++)
        for (size_t i = 0; i < sizeof wrappers / sizeof *wrappers; i++)
            if (strcmp(strata_base_name(command->items[word]), wrappers[i]) == 0) return true;
    return false;
}

/* Passes over OpenSHMEM wrappers: ours would recurse, and another's brings its own library. */
static struct strata_words choose_compiler(int depth)
{
    const char *choices[] = {getenv(COMPILER_SETTING), STRATA_COMPILER, SYSTEM_COMPILER};
    for (size_t i = (size_t)depth; i < sizeof choices / sizeof *choices; i++) {
        if (!choices[i]) continue;
        struct strata_words command = {0};
        strata_words_split(&command, strata_format("%s", choices[i]));
        if (command.count > 0 && !names_a_wrapper(&command)) return command;
        free(command.items);
    }
    strata_die(STRATA_EXIT_FAILURE, "the compiler leads back to %s; set %s to a real compiler",
               strata_tool_name, COMPILER_SETTING);
}

static char *include_folder(void)
{
    return strata_installed_folder(STRATA_INCLUDEDIR, "shmem.h");
}

static char *library_folder(void)
{
    return strata_installed_folder(STRATA_LIBDIR, "libshmem.so");
}

static void add_compile_flags(struct strata_words *command)
{
    strata_words_add(command, strata_format("-I%s", include_folder()));
    strata_words_add(command, "-pthread");
}

static void add_library_paths(struct strata_words *command)
{
    char *folder = library_folder();
    strata_words_add(command, strata_format("-L%s", folder));
    if (strchr(folder, ',')) /* -Wl would split the name there */
        strata_words_add_all(command, (char *[]){"-Xlinker", "-rpath", "-Xlinker", folder, NULL});
    else
        strata_words_add(command, strata_format("-Wl,-rpath,%s", folder));
}

static void add_libraries(struct strata_words *command)
{
    strata_words_add_all(command, (char *[]){"-lshmem", "-lm", NULL});
}

static void print_for_shell(const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789+,-./:=@_%";
    if (*word && word[strspn(word, plain)] == '\0') {
        fputs(word, stdout);
        return;
    }
    putchar('\'');
    for (; *word; word++) {
        if (*word == '\'') fputs("'\\'", stdout);
        putchar(*word);
    }
    putchar('\'');
}

static _Noreturn void show(const struct strata_words *words)
{
    for (size_t i = 0; i < words->count; i++) {
        if (i > 0) putchar(' ');
        print_for_shell(words->items[i]);
    }
    putchar('\n');
    strata_exit_after_printing();
}

static _Noreturn void show_part(const char *part, const struct strata_words *compiler)
{
    struct strata_words words = {0};
    if (strcmp(part, "compile") == 0) {
        add_compile_flags(&words);
    } else if (strcmp(part, "link") == 0) {
        strata_words_add(&words, "-pthread");
        add_library_paths(&words);
        add_libraries(&words);
    } else if (strcmp(part, "command") == 0) {
        words = *compiler;
    } else if (strcmp(part, "incdirs") == 0) {
        strata_words_add(&words, include_folder());
    } else if (strcmp(part, "libdirs") == 0) {
        strata_words_add(&words, library_folder());
    } else if (strcmp(part, "libs") == 0) {
        strata_words_add_all(&words, (char *[]){"shmem", "m", NULL});
    } else if (strcmp(part, "version") == 0) {
        printf("%s (%s) %s\n", strata_tool_name, PACKAGE_NAME, PACKAGE_VERSION);
        strata_exit_after_printing();
    } else {
        strata_die(STRATA_EXIT_USAGE,
                   "--showme:%s is unknown; use compile, link, command, incdirs, libdirs, libs or "
                   "version",
                   part);
    }
    show(&words);
}

int main(int argc, char **argv)
{
    const char *above = getenv(DEPTH_VARIABLE);
    int depth = above && *above >= '1' && *above <= '9' ? *above - '0' : 0;
    struct strata_words command = choose_compiler(depth);

    struct strata_words arguments = {0};
    bool only_show = false;
    for (int i = 1; i < argc; i++) {
        const char *option = argv[i] + strata_starts_with(argv[i], "--");
        if (strata_starts_with(option, "-showme:")) show_part(strchr(option, ':') + 1, &command);
        if (strcmp(option, "-showme") == 0 || strcmp(option, "-show") == 0)
            only_show = true;
        else
            strata_words_add(&arguments, argv[i]);
    }

    struct strata_intent intent = strata_intent_of(arguments.items);
    if (only_show && !intent.has_input) {
        /* Show what these options would give once a source file joins them. */
        struct strata_words with_source = {0};
        strata_words_add(&with_source, "program.c");
        strata_words_add_all(&with_source, arguments.items);
        intent = strata_intent_of(with_source.items);
        free(with_source.items);
    }
    if (intent.links_statically)
        strata_die(STRATA_EXIT_FAILURE, "libshmem is a shared library only; link without -static");

    /* Our folders come first, so that no other shmem.h or libshmem on the user's paths wins. */
    if (intent.has_input) add_compile_flags(&command);
    if (intent.links) add_library_paths(&command);
    strata_words_add_all(&command, arguments.items);
    if (intent.links) add_libraries(&command);
    if (only_show) show(&command);

    setenv(DEPTH_VARIABLE, strata_format("%d", depth + 1), 1);
    execvp(command.items[0], command.items);
    strata_die(strata_exec_status(errno), "cannot run the compiler %s: %s; install it, or set %s",
               command.items[0], strerror(errno), COMPILER_SETTING);
}
