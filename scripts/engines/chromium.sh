# shellcheck shell=bash disable=SC2154
# The browser that drives the HTML reports: the one on PATH, or else Debian's, unpacked into the cache.

if [ -z "${PLANSCOPE_TEST_CHROMIUM:-}" ] && ! PLANSCOPE_TEST_CHROMIUM=$(command -v chromium); then
    provide chromium from_debian chromium chromium-common fonts-dejavu-core
    # Only the browser may see the libraries that came with it.
    cat >"$scratch/chromium" <<SCRIPT
#!/bin/sh
export LD_LIBRARY_PATH="$cache/chromium/usr/lib/$(uname -m)-linux-gnu:$cache/chromium/lib/$(uname -m)-linux-gnu"
export LD_LIBRARY_PATH="\$LD_LIBRARY_PATH:$cache/chromium/usr/lib/$(uname -m)-linux-gnu/pulseaudio"
export FONTCONFIG_FILE="$scratch/fonts.conf"
exec "$cache/chromium/usr/lib/chromium/chromium" "\$@"
SCRIPT
    chmod +x "$scratch/chromium"
    echo "<fontconfig><dir>$cache/chromium/usr/share/fonts</dir><cachedir>$scratch/fonts</cachedir></fontconfig>" \
        >"$scratch/fonts.conf"
    PLANSCOPE_TEST_CHROMIUM=$scratch/chromium
fi
export PLANSCOPE_TEST_CHROMIUM
