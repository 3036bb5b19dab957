/* Reads .symtab, or in a stripped file .dynsym. The file is not trusted to be whole. */
#include "base/variables.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct file {
    const char *bytes;
    size_t size;
};

/* NULL unless the file has that many aligned items there. */
static const void *items_at(struct file file, size_t offset, size_t count, size_t size)
{
    bool is_aligned = size == 1 || offset % sizeof(ElfW(Addr)) == 0;
    return is_aligned && strata_sum(offset, strata_product(count, size)) <= file.size
               ? file.bytes + offset
               : NULL;
}

/* Present in a C++ program. */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status)
    __attribute__((weak));

/* Leaves out the ".3" of a function's static variable, and the "@GLIBC_2.2.5" of a library's. */
static void spell(const char *symbol, size_t limit, struct strata_variable *found)
{
    char *name = strndup(symbol, limit);
    if (!name) return;
    name[strcspn(name, "@")] = '\0';
    char *dot = strrchr(name, '.');
    if (dot && dot != name && dot[1 + strspn(dot + 1, "0123456789")] == '\0') *dot = '\0';
    bool is_mangled = __cxa_demangle && strncmp(name, "_Z", 2) == 0;
    char *demangled = is_mangled ? __cxa_demangle(name, NULL, NULL, &(int){0}) : NULL;
    snprintf(found->name, sizeof found->name, "%s", demangled ? demangled : name);
    free(demangled);
    free(name);
}

static bool search_table(struct file file, const ElfW(Shdr) * table, const ElfW(Shdr) * strings,
                         uintptr_t address, struct strata_variable *found)
{
    size_t count = table->sh_size / sizeof(ElfW(Sym));
    const ElfW(Sym) *symbols = items_at(file, table->sh_offset, count, sizeof *symbols);
    const char *names = items_at(file, strings->sh_offset, strings->sh_size, 1);
    if (!symbols || !names) return false;
    uintptr_t gap_start = 0, gap_end = UINTPTR_MAX;
    for (const ElfW(Sym) *symbol = symbols; symbol < symbols + count; symbol++) {
        if (ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT || symbol->st_shndx == SHN_UNDEF ||
            symbol->st_size == 0 || symbol->st_name >= strings->sh_size)
            continue;
        if (address < symbol->st_value) {
            gap_end = strata_min(gap_end, symbol->st_value);
        } else if (address - symbol->st_value >= symbol->st_size) {
            gap_start = strata_max(gap_start, symbol->st_value + symbol->st_size);
        } else {
            *found = (struct strata_variable){.start = symbol->st_value, .size = symbol->st_size};
            spell(names + symbol->st_name, strings->sh_size - symbol->st_name, found);
            return true;
        }
    }
    *found = (struct strata_variable){.start = gap_start, .size = gap_end - gap_start};
    return false;
}

static bool search_file(struct file file, uintptr_t address, struct strata_variable *found)
{
    const ElfW(Ehdr) *header = items_at(file, 0, 1, sizeof *header);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_shentsize != sizeof(ElfW(Shdr)))
        return false;
    const ElfW(Shdr) *sections = items_at(file, header->e_shoff, header->e_shnum, sizeof *sections);
    const ElfW(Shdr) *table = NULL;
    for (size_t i = 0; sections && i < header->e_shnum; i++)
        if (sections[i].sh_type == SHT_SYMTAB || (sections[i].sh_type == SHT_DYNSYM && !table))
            table = &sections[i];
    return table && table->sh_link < header->e_shnum &&
           search_table(file, table, &sections[table->sh_link], address, found);
}

bool strata_variable_at(const char *object, uintptr_t address, struct strata_variable *found)
{
    *found = (struct strata_variable){.size = UINTPTR_MAX};
    int descriptor = open(object, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    struct stat status;
    void *bytes = fstat(descriptor, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                      : MAP_FAILED;
    close(descriptor);
    if (bytes == MAP_FAILED) return false;
    bool is_named = search_file((struct file){bytes, (size_t)status.st_size}, address, found);
    munmap(bytes, (size_t)status.st_size);
    return is_named;
}
