#!/usr/bin/env bash
# Installs what is missing, and builds the Debian package in build/package.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_packages "${suite_packages[@]}" dpkg-dev file
build "$root/build/package" all -DMEMBERBENCH_PACKAGE=ON
cd "$root/build/package"
cpack
