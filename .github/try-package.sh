#!/usr/bin/env bash
# Installs this system's package, starts the app, and reads its first screen from a screenshot.
# It changes the machine, so it is for a throw-away one. Usage: try-package.sh FOLDER SCREENSHOT
set -euo pipefail
declare -r packages="$1" screenshot="$2"
work="$(mktemp -d)"
declare -r work
declare -a schemes=(vestibule app.vestibule.desktop) launcher=()
declare programs=

case "$(uname)" in
  Linux)
    sudo apt-get update -q
    sudo apt-get install -qy "$(realpath "$packages"/*.deb)" dbus-daemon imagemagick tesseract-ocr xvfb
    programs=/usr/bin
    for scheme in "${schemes[@]}"; do
      grep -q "x-scheme-handler/$scheme;" /usr/share/applications/vestibule-desktop.desktop
    done
    export DISPLAY=:77
    Xvfb "$DISPLAY" -screen 0 1280x800x24 &
    sleep 2
    launcher=(dbus-run-session --)
    capture() { import -window root "$screenshot"; }
    ;;
  Darwin)
    brew install tesseract
    hdiutil attach "$packages"/*.dmg -mountpoint "$work/image"
    cp -R "$work/image/Vestibule.app" /Applications
    programs=/Applications/Vestibule.app/Contents/MacOS
    for scheme in "${schemes[@]}"; do
      plutil -extract CFBundleURLTypes json -o - "$programs/../Info.plist" | grep -q "\"$scheme\""
    done
    capture() { screencapture -x "$screenshot"; }
    ;;
  *)
    choco install --yes --no-progress tesseract
    PATH="$PATH:/c/Program Files/Tesseract-OCR"
    "$(echo "$packages"/*-setup.exe)" //S
    programs="$(cygpath "$LOCALAPPDATA")/Vestibule"
    for scheme in "${schemes[@]}"; do
      reg query "HKCU\\Software\\Classes\\$scheme"
    done
    capture() { powershell -File "$(dirname "$0")/screenshot.ps1" "$screenshot"; }
    ;;
esac

trap 'jobs -p | xargs kill || true' EXIT
"$programs/vestibule" --version
${launcher[@]+"${launcher[@]}"} "$programs/vestibule-desktop" --home "$work/home" --key-file "$work/key" &
for _ in {1..30}; do
  sleep 2
  capture
  tesseract "$screenshot" "$work/words" 2>/dev/null
  if grep -q "Welcome to Vestibule" "$work/words.txt"; then
    echo "The page has loaded."
    exit
  fi
done
echo "The page did not load. See $screenshot." >&2
exit 1
