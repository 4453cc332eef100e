#!/bin/sh
# container.sh EMPTY_FOLDER UID FOLDER... -- COMMAND...
# Runs a command as process 1 of new mount and pid namespaces, under another root that has the system's programs and
# the given folders, but no libunwind. /tmp is an absolute link there, which leads astray if it is followed from outside.
set -eu

if [ $$ != 1 ]; then
    exec unshare --mount --pid --fork --kill-child sh "$0" "$@"
fi
root=$1
uid=$2
shift 2
umask 022

expose() {
    mkdir -p "$root$1"
    mount --rbind "$1" "$root$1"
}

mount -t tmpfs -o mode=755 tmpfs "$root"
for folder in /bin /dev /etc /lib /lib64 /sbin /sys /usr; do
    if [ -L $folder ]; then cp -P $folder "$root"; else expose $folder; fi
done
mkdir -m 1777 "$root/scratch"
while [ "$1" != -- ]; do
    # What lies under /tmp keeps its path, through the link.
    case $1 in
    /tmp/*) mkdir -p "$root/scratch${1#/tmp}" && mount --bind "$1" "$root/scratch${1#/tmp}" ;;
    *) expose "$1" ;;
    esac
    shift
done
shift
ln -s /scratch "$root/tmp"
mkdir "$root/proc" "$root/old"
mount -t proc proc "$root/proc"
for library in "$root"/usr/lib/*/libunwind*.so.*.*; do
    mount --bind /dev/null "$library"
done
cd "$root"
pivot_root . old
umount -l /old
cd /tmp
exec setpriv --reuid "$uid" --regid "$uid" --clear-groups "$@"
