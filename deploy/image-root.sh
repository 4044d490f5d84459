#!/usr/bin/env bash
# Lays out all the files of the image in a new folder, for the Dockerfile's stage `root`.
# The libraries and the trusted certificates are those of this machine, which must run the binary.
set -euo pipefail
umask 022

fail() {
  echo "error: $*" >&2
  exit 2
}

[[ $# == 2 ]] || fail "usage: $0 BINARY FOLDER"
binary=$1 root=$2 certificates=/etc/ssl/certs/ca-certificates.crt
[[ $("$(realpath -m "$binary")" --version 2>/dev/null) == "pyrite "* ]] ||
  fail "$binary is not a pyrite that runs on this machine"
[[ ! -e $root ]] || fail "$root exists already"
[[ -s $certificates ]] || fail "there is no $certificates; install ca-certificates"
# An older one would resolve names with plug-ins, which ldd does not list.
printf '%s\n' "glibc 2.34" "$(getconf GNU_LIBC_VERSION)" | sort --check=quiet --version-sort ||
  fail "this machine needs glibc 2.34 or newer"

install -D -m 755 "$binary" "$root/usr/local/bin/pyrite"
# Metal3's manifests give this as the command, and under this name the binary is the operator.
ln -s usr/local/bin/pyrite "$root/baremetal-operator"
env -u LD_LIBRARY_PATH -u LD_PRELOAD ldd "$binary" | { grep -o '/[^ ]*' || true; } |
  while read -r library; do
    install -D -m 755 "$library" "$root$library"
  done

install -D -m 644 "$(dirname "$0")/../LICENSE" "$root/usr/share/doc/pyrite/LICENSE"
for file in "$certificates" /usr/share/doc/{ca-certificates,libc6,libgcc-s1}/copyright; do
  [[ ! -f $file ]] || install -D -m 644 "$file" "$root$file"
done
echo 'pyrite:x:65532:65532::/tmp:/sbin/nologin' >"$root/etc/passwd"
echo 'pyrite:x:65532:' >"$root/etc/group"
install -d -m 1777 "$root/tmp"
