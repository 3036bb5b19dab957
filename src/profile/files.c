/* Each file is written under a name of its own in the same folder, and then renamed. */
#include "profile/files.h"

#include "profile/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_STEM "shmem-profile"

/* The page before and after its data, which make assembles from the folder page/. */
extern const unsigned char strata_page_head[], strata_page_tail[];

static bool is_one_of(struct strata_text text, const char *words)
{
    for (struct strata_text rest = strata_text_of(words); rest.length > 0;)
        if (strata_text_equal(text, strata_text_take(&rest, " "))) return true;
    return false;
}

bool strata_profile_is_wanted(struct strata_text setting)
{
    return setting.length != 0 && !strata_text_means_off(setting);
}

/* The end of a long path, so that the remedy which follows it is never cut off. */
static const char *shortened(const char *path)
{
    enum { LIMIT = 200 };
    return path + (strlen(path) > LIMIT ? strlen(path) - LIMIT : 0);
}

static bool refuse(struct strata_reason *why, const char *path, const char *cause)
{
    return strata_refuse(why, "%s cannot be written (%s); name another file", shortened(path),
                         cause);
}

static bool make_absolute(struct strata_text name, char *path, struct strata_reason *why)
{
    char folder[PATH_MAX] = "";
    const char *home = getenv("HOME");
    if (home && home[0] == '/' && name.length >= 2 && strncmp(name.start, "~/", 2) == 0) {
        snprintf(folder, sizeof folder, "%s", home);
        name = (struct strata_text){name.start + 2, name.length - 2};
    } else if (name.start[0] != '/' && !getcwd(folder, sizeof folder)) {
        return refuse(why, "the current folder", strerror(errno));
    }
    while (name.length > 2 && strncmp(name.start, "./", 2) == 0 && name.start[2] != '/')
        name = (struct strata_text){name.start + 2, name.length - 2};
    bool needs_slash = folder[0] && folder[strlen(folder) - 1] != '/';
    int length = snprintf(path, PATH_MAX, "%s%s%.*s", folder, needs_slash ? "/" : "",
                          (int)name.length, name.start);
    /* This leaves room for a stem, a suffix, or a draft's name. */
    return length < PATH_MAX - 64 || refuse(why, path, strerror(ENAMETOOLONG));
}

/* A draft's name is short, so that any name which the folder accepts has one. */
static int open_draft(const char *path, char *draft)
{
    uint64_t chance = strata_now_ns();
    if (getrandom(&chance, sizeof chance, GRND_NONBLOCK) < 0) chance ^= (uint64_t)getpid();
    snprintf(draft, PATH_MAX, "%.*s/.profile-%016llx", (int)(strrchr(path, '/') - path), path,
             (unsigned long long)chance);
    return open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

static bool is_empty_or_a_profile(const char *path)
{
    char start[512] = "";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? -1 : read(file, start, sizeof start - 1);
    if (file >= 0) close(file);
    return length == 0 || strstr(start, "\"" STRATA_PROFILE_MARK "\"");
}

/* Follows a link, which renaming would replace. Only a file that the user named may be anything. */
static bool check(char *path, bool is_named, struct strata_reason *why)
{
    struct stat status;
    char other[PATH_MAX];
    if (stat(path, &status) == 0) {
        if (!S_ISREG(status.st_mode)) return refuse(why, path, "it is not a regular file");
        if (access(path, W_OK) != 0 || !realpath(path, other))
            return refuse(why, path, strerror(errno));
        if (!is_named && !is_empty_or_a_profile(path))
            return strata_refuse(why,
                                 "%s would be replaced, and is not an earlier profile; move it, or "
                                 "name another file",
                                 shortened(path));
        memcpy(path, other, strlen(other) + 1);
    } else if (errno != ENOENT) {
        return refuse(why, path, strerror(errno));
    }
    int draft = open_draft(path, other);
    if (draft < 0)
        return refuse(why, path, errno == ENOENT ? "its folder does not exist" : strerror(errno));
    /* A full disk still takes an empty file. */
    int failure = write(draft, "\n", 1) == 1 ? 0 : errno;
    close(draft);
    unlink(other);
    return failure == 0 || refuse(why, path, strerror(failure));
}

bool strata_profile_choose_paths(struct strata_text setting, struct strata_profile_paths *paths,
                                 struct strata_reason *why)
{
    static const char *const suffixes[] = {".html", ".json"};
    static const char *const spellings[] = {".html .htm", ".json"};
    char given[PATH_MAX];
    if (is_one_of(setting, "1 yes on true")) setting = strata_text_of(DEFAULT_STEM);
    if (!make_absolute(setting, given, why)) return false;

    struct stat status;
    bool exists = stat(given, &status) == 0;
    size_t length = strlen(given);
    if (exists && !S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode))
        return refuse(why, given, "it is not a regular file");
    if (given[length - 1] == '/' || (exists && S_ISDIR(status.st_mode)))
        snprintf(given + length, sizeof given - length, "%s" DEFAULT_STEM,
                 given[length - 1] == '/' ? "" : "/");

    const char *dot = strrchr(given, '.');
    int named = -1;
    for (int form = 0; dot && form < STRATA_FORMS; form++)
        if (is_one_of(strata_text_of(dot), spellings[form])) named = form;
    int stem = (int)(named >= 0 ? (size_t)(dot - given) : strlen(given));
    for (int form = 0; form < STRATA_FORMS; form++) {
        snprintf(paths->of[form], PATH_MAX, "%.*s%s", stem, given,
                 form == named ? dot : suffixes[form]);
        if (!check(paths->of[form], form == named, why)) return false;
    }
    return true;
}

/* Returns 0, or the error. A draft that was not opened has no name. */
static int write_draft(const char *path, char *draft, const struct strata_text *pieces, int count)
{
    int file = open_draft(path, draft), failure = file < 0 ? errno : 0;
    if (file < 0) {
        draft[0] = '\0';
        return failure;
    }
    struct stat earlier;
    if (stat(path, &earlier) == 0) fchmod(file, earlier.st_mode & 0777);
    for (const struct strata_text *piece = pieces; piece < pieces + count; piece++) {
        for (size_t done = 0; failure == 0 && done < piece->length;) {
            ssize_t written = write(file, piece->start + done, piece->length - done);
            if (written < 0 && errno != EINTR) failure = errno;
            if (written > 0) done += (size_t)written;
        }
    }
    /* A network file system may report a full disk only now. */
    if (close(file) != 0 && failure == 0) failure = errno;
    return failure;
}

bool strata_profile_write(const struct strata_profile_paths *paths, struct strata_text json,
                          struct strata_reason *why)
{
    const struct strata_text page[] = {strata_text_of((const char *)strata_page_head), json,
                                       strata_text_of((const char *)strata_page_tail)};
    struct strata_profile_paths drafts = {{"", ""}};
    const char *path = paths->of[STRATA_PAGE];
    int failure = write_draft(path, drafts.of[STRATA_PAGE], page, STRATA_COUNT(page));
    if (failure == 0)
        failure = write_draft(path = paths->of[STRATA_JSON], drafts.of[STRATA_JSON], &json, 1);
    for (int form = 0; form < STRATA_FORMS; form++) {
        if (failure == 0 && rename(drafts.of[form], path = paths->of[form]) != 0) failure = errno;
        if (failure != 0 && drafts.of[form][0]) unlink(drafts.of[form]);
    }
    return failure == 0 || refuse(why, path, strerror(failure));
}
