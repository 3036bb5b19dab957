/* Reads lines and symbols with elfutils' libdw, which is loaded at the first question. */
#include "base/source_readers.h"

#include <config.h>

#ifdef HAVE_LIBDW

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(dwfl_begin) X(dwfl_report_elf) X(dwfl_report_end) X(dwfl_build_id_find_debuginfo) \
    X(dwfl_module_nextcu) X(dwfl_module_addrinfo) X(dwarf_haspc) X(dwarf_getsrc_die) X(dwarf_linesrc) \
    X(dwarf_lineno) X(dwarf_child) X(dwarf_siblingof) X(dwarf_tag) X(dwarf_attr) X(dwarf_formudata) \
    X(dwarf_getsrcfiles) X(dwarf_filesrc)
#define DECLARE(name) __typeof__(name) *(name);
#define LOAD(name) is_whole &= (libdw.name = (__typeof__(name) *)dlsym(library, #name)) != NULL;
static struct { FUNCTIONS(DECLARE) } libdw;
/* clang-format on */

static Dwfl_Callbacks callbacks;

struct file {
    struct file *next;
    Dwfl *session;
    Dwfl_Module *module;
    char path[];
};

static bool load(void)
{
    static bool has_tried, is_whole;
    if (has_tried) return is_whole;
    has_tried = true;
    void *library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) return false;
    is_whole = true;
    FUNCTIONS(LOAD)
    /* The standard search would also ask debuginfod servers, and a report must not wait for one. */
    callbacks.find_debuginfo = libdw.dwfl_build_id_find_debuginfo;
    return is_whole;
}

static Dwfl_Module *open_module(const char *path)
{
    static struct file *files;
    for (const struct file *file = files; file; file = file->next)
        if (strcmp(file->path, path) == 0) return file->module;
    struct file *file = calloc(1, sizeof *file + strlen(path) + 1);
    if (!file) return NULL;
    memcpy(file->path, path, strlen(path) + 1);
    file->next = files;
    files = file;
    file->session = libdw.dwfl_begin(&callbacks);
    if (!file->session) return NULL;
    file->module = libdw.dwfl_report_elf(file->session, path, path, -1, 0, true);
    libdw.dwfl_report_end(file->session, NULL, NULL);
    return file->module;
}

/* The innermost inlined call that holds the address. */
static bool find_inlined(Dwarf_Die *parent, Dwarf_Addr address, Dwarf_Die *inlined)
{
    Dwarf_Die child;
    for (int end = libdw.dwarf_child(parent, &child); !end;
         end = libdw.dwarf_siblingof(&child, &child)) {
        /* Namespaces and classes have no addresses of their own. */
        if (find_inlined(&child, address, inlined)) return true;
        if (libdw.dwarf_tag(&child) == DW_TAG_inlined_subroutine &&
            libdw.dwarf_haspc(&child, address) == 1) {
            *inlined = child;
            return true;
        }
    }
    return false;
}

static Dwarf_Word number(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    libdw.dwarf_formudata(libdw.dwarf_attr(entry, name, &attribute), &value);
    return value;
}

static bool line_of_inliner(Dwarf_Die *unit, Dwarf_Addr address, struct strata_source *source)
{
    Dwarf_Die inlined;
    Dwarf_Files *files;
    if (!find_inlined(unit, address, &inlined) || libdw.dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return false;
    const char *path = libdw.dwarf_filesrc(files, number(&inlined, DW_AT_call_file), NULL, NULL);
    return path && strata_source_set_line(source, path, (long)number(&inlined, DW_AT_call_line));
}

/* Clang leaves out the index of addresses on which libdw's own search depends. */
static bool find_line(Dwfl_Module *module, Dwarf_Addr address, struct strata_source *source)
{
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; (unit = libdw.dwfl_module_nextcu(module, unit, &bias));) {
        if (libdw.dwarf_haspc(unit, address - bias) != 1) continue;
        Dwarf_Line *row = libdw.dwarf_getsrc_die(unit, address - bias);
        const char *path = row ? libdw.dwarf_linesrc(row, NULL, NULL) : NULL;
        int line;
        if (!path || libdw.dwarf_lineno(row, &line) != 0) return false;
        return (strata_source_is_ours(path) && line_of_inliner(unit, address - bias, source)) ||
               strata_source_set_line(source, path, line);
    }
    return false;
}

static bool find_function(Dwfl_Module *module, Dwarf_Addr address, struct strata_source *source)
{
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name =
        libdw.dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    if (!name || offset >= symbol.st_size) return false;
    snprintf(source->text, sizeof source->text, "%.74s+0x%lx", name, (unsigned long)offset);
    return true;
}

bool strata_source_by_libdw(const char *path, uintptr_t address, struct strata_source *source)
{
    Dwfl_Module *module = load() ? open_module(path) : NULL;
    return module && (find_line(module, address, source) || find_function(module, address, source));
}

struct inliners {
    Dwarf_Addr address;
    Dwarf_Files *files;
    bool skips_next; /* its line already stands for the call itself */
    struct strata_source *sources;
    size_t count, limit;
};

static bool collect_inliners(Dwarf_Die *parent, struct inliners *found)
{
    Dwarf_Die child;
    for (int end = libdw.dwarf_child(parent, &child); !end;
         end = libdw.dwarf_siblingof(&child, &child)) {
        bool is_inside = collect_inliners(&child, found);
        if (libdw.dwarf_tag(&child) != DW_TAG_inlined_subroutine ||
            libdw.dwarf_haspc(&child, found->address) != 1) {
            if (is_inside) return true;
            continue;
        }
        const char *path =
            libdw.dwarf_filesrc(found->files, number(&child, DW_AT_call_file), NULL, NULL);
        if (path && !found->skips_next && found->count < found->limit)
            found->count += strata_source_set_line(&found->sources[found->count], path,
                                                   (long)number(&child, DW_AT_call_line));
        found->skips_next = false;
        return true;
    }
    return false;
}

size_t strata_source_inliners_by_libdw(const char *path, uintptr_t address,
                                       struct strata_source *sources, size_t limit)
{
    Dwfl_Module *module = load() ? open_module(path) : NULL;
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL;
         module && (unit = libdw.dwfl_module_nextcu(module, unit, &bias));) {
        struct inliners found = {.address = address - bias, .sources = sources, .limit = limit};
        if (libdw.dwarf_haspc(unit, found.address) != 1) continue;
        Dwarf_Line *row = libdw.dwarf_getsrc_die(unit, found.address);
        const char *innermost = row ? libdw.dwarf_linesrc(row, NULL, NULL) : NULL;
        found.skips_next = innermost && strata_source_is_ours(innermost);
        if (libdw.dwarf_getsrcfiles(unit, &found.files, NULL) == 0) collect_inliners(unit, &found);
        return found.count;
    }
    return 0;
}

#else

size_t strata_source_inliners_by_libdw(const char *path, uintptr_t address,
                                       struct strata_source *sources, size_t limit)
{
    (void)path, (void)address, (void)sources, (void)limit;
    return 0;
}

bool strata_source_by_libdw(const char *path, uintptr_t address, struct strata_source *source)
{
    (void)path, (void)address, (void)source;
    return false;
}

#endif
