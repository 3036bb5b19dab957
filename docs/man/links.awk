# Gives every routine a manual page that only points to its family's.
#
#     cc -E shmemx.h | awk -v folder=MAN3 -v action=write|list -f links.awk PAGE... -
#
# A routine belongs to the page whose NAME section has its name: as it is, or else without its
# context, type and size. So shmem_ctx_long_put and shmem_put64 both go where shmem_put does.

function page_for(name) {
    if (name in page_of) return page_of[name]
    sub(/^shmem_(ctx_)?/, "", name)
    sub(TYPE, "", name)
    sub(/8|16|32|64|128|mem/, "", name)
    name = "shmem_" name
    return name in page_of ? page_of[name] : ""
}

function link(name, page,    file) {
    if (page == "" || page == name ".3" || name in linked) return
    linked[name] = 1
    file = name ".3"
    if (action == "list") {
        print file
    } else {
        print ".so man3/" page > (folder "/" file)
        close(folder "/" file)
    }
}

BEGIN {
    TYPE = "^([su]?char|u?short|u?int(8|16|32|64)?|u?long|u?longlong|size|ptrdiff|" \
           "float|double|longdouble|complex[fd])_"
}

FILENAME ~ /\.3$/ {
    if (/^\\-/) in_names = 0
    for (i = 1; in_names && i <= NF; i++) {
        name = $i
        page = FILENAME
        sub(/,$/, "", name)
        sub(/.*\//, "", page)
        page_of[name] = page
        link(name, page)
    }
    if ($0 == ".SH NAME") in_names = 1
    next
}

!/^#/ {
    count = split($0, words, /[^A-Za-z0-9_]+/)
    for (i = 1; i <= count; i++)
        if (words[i] ~ /^shmem_/) link(words[i], page_for(words[i]))
}
