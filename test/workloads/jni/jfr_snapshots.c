/*
 * Preloaded into a JVM, it copies out.jfr to snapshot-N.jfr in every state in which kill -9 could leave it: after each
 * pwrite, and within one after each page.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE 4096

static void take_snapshot(size_t size) {
    static int count;
    char name[32];
    snprintf(name, sizeof name, "snapshot-%04d.jfr", count++);
    int from = open("out.jfr", O_RDONLY);
    int to = open(name, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (sendfile(to, from, NULL, size) != (ssize_t)size)
        perror(name);
    close(from);
    close(to);
}

__attribute__((visibility("default"))) ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset) {
    struct stat target;
    struct stat recording;
    if (fstat(fd, &target) != 0 || stat("out.jfr", &recording) != 0 || target.st_ino != recording.st_ino ||
        target.st_dev != recording.st_dev)
        return syscall(SYS_pwrite64, fd, buf, n, offset);
    size_t rest_of_page = PAGE - offset % PAGE;
    ssize_t written = syscall(SYS_pwrite64, fd, buf, n < rest_of_page ? n : rest_of_page, offset);
    if (written > 0 && fstat(fd, &target) == 0)
        take_snapshot(target.st_size);
    return written;
}
