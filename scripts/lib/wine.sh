# shellcheck shell=bash disable=SC2154 # `root` and `cache` are from setup.sh.
# Sourced after setup.sh by the scripts that build for Windows and run the result under Wine.

windows=x86_64-pc-windows-gnu
wine_dir=$cache/wine
drive_c=$wine_dir/prefix/drive_c
# Raise it when `make_prefix` changes.
prefix_version=1

need_windows_compiler() {
  need_commands x86_64-w64-mingw32-gcc:gcc-mingw-w64-x86-64-win32
  need_rust "$windows"
}

# DSH crashes Debian 12's Wine 8. So Debian 13's Wine 10 is unpacked into a folder, with the C library that it needs.
unpack_wine() {
  local apt=$wine_dir/apt staged=$wine_dir/unpacking libraries=usr/lib/x86_64-linux-gnu options package zlib
  say "Unpacking Wine 10 into $wine_dir"
  rm -rf "$apt" "$staged"
  mkdir -p "$apt"/{lists/partial,packages}
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror) trixie main" >"$apt/sources.list"
  options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=/dev/null)
  options+=(-o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt" -o "APT::Sandbox::User=$(id -un)")
  apt-get "${options[@]}" update
  (cd "$apt/packages" && apt-get "${options[@]}" download {wine64,libwine,libc6,libz-mingw-w64}/trixie)
  for package in "$apt"/packages/*.deb; do dpkg-deb --extract "$package" "$staged"; done
  patchelf --set-interpreter "$wine_dir/wine/$libraries/ld-linux-x86-64.so.2" \
    --force-rpath --set-rpath "$wine_dir/wine/$libraries" "$staged"/usr/lib/wine/wine{,server}64
  ln -sf wineserver64 "$staged/usr/lib/wine/wineserver"
  ln -s . "$staged/usr/share/wine/wine"
  # Installing the package would mark this library as one of Wine's own, with 32 bytes after the DOS header.
  zlib=$staged/$libraries/wine/x86_64-windows/zlib1.dll
  rm -f "$zlib"
  cp "$staged/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$zlib"
  printf 'Wine builtin DLL' | dd of="$zlib" ibs=32 obs=32 seek=2 conv=notrunc,sync status=none
  rm -rf "$apt"
  mv "$staged" "$wine_dir/wine"
}

# Wine's services would keep the caller's output open.
quietly() { "$@" </dev/null >/dev/null 2>&1; }

make_prefix() {
  say "Making a Windows installation in $WINEPREFIX"
  rm -rf "$WINEPREFIX"
  quietly "$WINE" wineboot --init
  # Wine does not tell another process's command line as Windows 10 does. On Windows 8 it is read from memory.
  quietly "$WINE" reg add 'HKCU\Software\Wine\AppDefaults\moorage-cli.exe' /v Version /d win8 /f
  forget_variables 'HKCU\Environment' TEMP TMP
  forget_variables 'HKLM\System\CurrentControlSet\Control\Session Manager\Environment' TEMP TMP
  stop_wine
  echo "$prefix_version" >"$WINEPREFIX/version"
}

# What the registry has would overrule the environment that a test gives a program.
forget_variables() {
  local name
  for name in "${@:2}"; do quietly "$WINE" reg delete "$1" /v "$name" /f; done
}

# Installs Wine and starts its server, which runs until `stop_wine`.
start_wine() {
  has apt-get || fail "the tests under Wine need Debian or one of its kin"
  need_windows_compiler
  need_commands patchelf:patchelf
  need_packages libunwind8 debian-archive-keyring
  export WINE=$wine_dir/wine/usr/lib/wine/wine64 WINEPREFIX=$wine_dir/prefix
  export WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LANG=C.UTF-8
  unset DISPLAY WAYLAND_DISPLAY
  [ -x "$WINE" ] || unpack_wine
  [ "$(cat "$WINEPREFIX/version" 2>/dev/null)" = "$prefix_version" ] || make_prefix
  cc -shared -fPIC -o "$wine_dir/open_directories.so" "$root/tests/rigs/wine/open_directories.c"
  x86_64-w64-mingw32-gcc -o "$drive_c/pipe.exe" "$root/tests/rigs/wine/pipe.c"
  rm -rf "$drive_c/临时 files"
  mkdir "$drive_c/临时 files"
  export WINETEMP='C:\临时 files' WINETMP='C:\临时 files'
  LD_PRELOAD=$wine_dir/open_directories.so quietly "${WINE%/*}/wineserver" --persistent ||
    fail "a Wine server is running in $WINEPREFIX already"
  quietly "$WINE" wineboot
  forget_variables 'HKCU\Volatile Environment' USERPROFILE APPDATA LOCALAPPDATA
}

stop_wine() {
  "${WINE%/*}/wineserver" --kill || true
  "${WINE%/*}/wineserver" --wait
}

# Sets `windows_node`.
need_windows_node() {
  windows_node=$wine_dir/node/node.exe
  [ ! -f "$windows_node" ] || return 0
  has micromamba || fail "put Node 22 for Windows at $windows_node, or install micromamba to fetch it with"
  say "Installing Node for Windows from conda-forge into $wine_dir/node"
  micromamba create -y -q -p "$wine_dir/node" -c conda-forge --platform win-64 --no-deps nodejs=22 >&2
}

# Its files lie on drive C, in a folder with a space and Chinese in its name.
pytest_under_wine() {
  export TEST_SYSTEM=windows
  PYTHONPATH=$root/tests python -c 'from support.dsh import install_all; install_all()'
  pytest --numprocesses 2 --dist worksteal --basetemp "$drive_c/测试 homes" "$@"
}
