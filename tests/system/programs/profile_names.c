/* A program whose file and variable have names that look like markup, or are not UTF-8. With a
 * pool, it names a space after its argument. */
#include <shmemx.h>
#include <stdlib.h>

long variable __asm__("\"<img src=x onerror=alert(1)>&amp;\"");

int main(int argc, char **argv)
{
    shmem_init();
    shmem_space_t space = SHMEM_SPACE_DEFAULT;
    const shmem_space_config_t config = {
        .size = 1 << 16, .kind = SHMEM_SPACE_KIND_FAM, .name = argv[argc - 1]};
    if (getenv("SHMEM_FAM_POOL") && shmem_space_create(SHMEM_TEAM_WORLD, config, &space) != 0)
        return 1;
    long *volatile address = &variable;
    shmem_long_p(address, 1, 0);
#line 7 "<!--<script>\"\\\033[31m\377caf\303\251.c"
    shmem_long_p(shmem_space_malloc(space, 8), 1, 0);
    shmem_finalize();
    return 0;
}
