#!/bin/sh
# check            names what `make` needs and lacks
# install PKG...   installs the Debian packages that are missing, after saying which
set -eu

compiles() {
    # shellcheck disable=SC2086 # CC may hold flags
    printf '#include <%s>\n' "$1" | ${CC:-cc} -E -x c - >/dev/null 2>&1
}

check() {
    missing=
    if compiles stdio.h; then
        compiles libunwind.h || missing="$missing libunwind-dev"
        compiles xxhash.h || missing="$missing libxxhash-dev"
        # shellcheck disable=SC2086
        [ -f "$(${CC:-cc} -print-file-name=libsupc++.a)" ] || missing="$missing g++"
    else
        missing=" gcc g++ libc6-dev libunwind-dev libxxhash-dev"
    fi
    [ -f "${JDK:-}/include/jvmti.h" ] || missing="$missing default-jdk-headless"
    [ -z "$missing" ] && return
    echo "tagent cannot be built. Missing, by Debian's names:$missing" >&2
    echo "Install them (JAVA_HOME picks a JDK), or run 'make demo', which does." >&2
    exit 1
}

is_present() {
    case $1 in
    default-jdk-headless) [ -n "${JAVA_HOME:-}" ] || command -v javac ;;
    maven) command -v mvn ;;
    nodejs) command -v node ;;
    npm | chromium) command -v "$1" ;;
    *) dpkg-query -W -f '${Status}' "$1" | grep 'ok installed' ;;
    esac >/dev/null 2>&1
}

install() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian, so nothing is installed. What follows needs: $*" >&2
        return
    fi
    missing=
    for package in "$@"; do
        is_present "$package" || missing="$missing $package"
    done
    [ -z "$missing" ] && return
    echo "Installing with apt-get:$missing" >&2
    sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update -qq
    # shellcheck disable=SC2086 # a list of words
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}

case ${1:-} in
check) check ;;
install) shift && install "$@" ;;
*) echo "usage: $0 check | install PACKAGE..." >&2 && exit 2 ;;
esac
