#!/bin/sh
# Prints the page as C: the template with the style and the scripts in their places, cut in two where
# the data goes. Usage: embed.sh TEMPLATE STYLE SCRIPT...
set -eu
template=$1 style=$2
shift 2

array() {
    echo "const unsigned char $1[] = {"
    od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
    echo "0};"
}

{
    sed '/^@STYLE@$/,$d' "$template"
    cat "$style"
    sed '1,/^@STYLE@$/d; /^@DATA@$/,$d' "$template"
} | array strata_page_head

{
    sed '1,/^@DATA@$/d; /^@SCRIPTS@$/,$d' "$template"
    cat "$@"
    sed '1,/^@SCRIPTS@$/d' "$template"
} | array strata_page_tail
