#!/bin/sh
# Prints a CycloneDX list of what a user's install holds. In the checkout itself, `npm sbom --omit dev`
# would leave out each dependency that a development tool needs too.
set -eu
root=$(dirname "$(dirname "$(readlink -f "$0")")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/pi-rig"
cp "$root/package.json" "$root/package-lock.json" "$scratch/pi-rig"
cd "$scratch/pi-rig"
npm pkg delete devDependencies peerDependencies
npm install --ignore-scripts --no-audit --no-fund >&2
npm sbom --sbom-format cyclonedx --sbom-type library
