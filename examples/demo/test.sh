#!/usr/bin/env bash
# Usage: test.sh DEMO errors|scene|model|window [DEVICE]. The window test needs an X server.
set -euo pipefail

demo=$(realpath "$1")
shown=$(realpath -m "$(dirname "$0")/../../docs/images/demo.png")
models=/usr/share/assimp/models
folder=$(mktemp -d)
child=
trap '[[ -z $child ]] || kill "$child"; rm -rf "$folder"' EXIT
cd "$folder"

# Tolerances are mean absolute differences over red, green, blue and the unchanging alpha.
between_devices=0.0029 # one level of 255 in each colour
between_sizes=0.03     # what is left when size, frame count or timing differ

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# render NAME [ARGUMENTS] makes NAME.png, and fails on any validation message.
render() {
    "$demo" --validate --size 160x90 --frames 3 --output "$1.png" "${@:2}" | tee "$1.log"
}

# alike A B TOLERANCE
alike() {
    gm compare -metric MAE -maximum-error "$3" "$1" "$2"
}

same_everywhere() {
    render default "$@"
    for switch in no-aliasing plain; do
        FRAMEGRAPH_DEBUG=$switch render "$switch" "$@"
        cmp default.png "$switch.png" || fail "FRAMEGRAPH_DEBUG=$switch changes the picture"
    done
    render opengl --device opengl "$@"
    alike default.png opengl.png $between_devices || fail "OpenGL's picture is not Vulkan's"
}

test_scene() {
    same_everywhere
    gm convert "$shown" -filter box -resize 160x90 shown.png
    alike default.png shown.png $between_sizes || fail "the picture is not the one in the manual"
    grep -q '^Cache: *2 hits in 3 frames' default.log || fail "a repeated frame missed the cache"
    awk '/^Memory:/ { saved = $2 < $6 } END { exit !saved }' default.log || fail "nothing aliased"
    grep -q 'G-buffer' default.html || fail "the report does not show the frame"
}

color_at() {
    gm convert default.png -crop "1x1+$1+$2" -depth 8 rgb:- | od -An -tu1
}

test_model() {
    same_everywhere "$models/glTF2/BoxTextured-glTF/BoxTextured.gltf"
    local sky_blue grass_blue green
    read -r _ _ sky_blue < <(color_at 72 28)
    read -r _ green grass_blue < <(color_at 72 66)
    ((sky_blue > 100 && green > 2 * grass_blue)) || fail "the box's picture is not blue over green"
}

# refuses STATUS WORDS [ARGUMENTS]
refuses() {
    local status=0
    "$demo" "${@:3}" 2>error.log || status=$?
    ((status == $1)) || fail "demo ${*:3} gave status $status: $(<error.log)"
    grep -F -e "$2" error.log || fail "demo ${*:3} did not say '$2': $(<error.log)"
    ! grep -v "^demo: " error.log || fail "demo ${*:3} said more than that"
}

test_errors() {
    refuses 1 "cannot load the model missing.gltf" missing.gltf
    echo '{"asset":' >cut.gltf
    refuses 1 "cannot load the model cut.gltf" cut.gltf
    printf 'v 0 0 0\nv 1 0 0\nl 1 2\n' >line.obj
    refuses 1 "line.obj has no triangles" line.obj
    cp "$models"/glTF2/BoxTextured-glTF/*.{gltf,bin} .
    refuses 1 'cannot read its texture "CesiumLogoFlat.png"' BoxTextured.gltf
    refuses 1 "cannot write nowhere/a.png" --output nowhere/a.png
    DISPLAY='' WAYLAND_DISPLAY='' refuses 1 "no display" --window
    refuses 2 "1280x720" --size 0x4
    refuses 2 "vulkan or opengl" --device metal
    refuses 2 "1 or more" --frames 0
    refuses 2 ".png" --output a.jpg
    refuses 2 "--colour" --colour
    [[ ! -e demo.png ]] || fail "a failed run left a picture"
}

# eventually CLAIM COMMAND... waits for the window to catch up.
eventually() {
    local give_up=$((SECONDS + 90))
    until "${@:2}" >attempt.log 2>&1; do
        kill -0 "$child" || fail "the demo ended before $1"
        ((SECONDS < give_up)) || fail "never saw that $1: $(<attempt.log)"
        sleep 0.2
    done
}

# shows X: the 160 columns of the window from there on are the still picture.
shows() {
    gm import -silent -window root -crop "160x90+$1+0" +page seen.png || return 2
    alike still.png seen.png $between_sizes
}

changed() {
    ! shows 0 && shows 160
}

test_window() {
    render still
    "$demo" --window --validate --size 120x120 --device "$1" &
    child=$!
    eventually "the window opens" xdotool search --onlyvisible --name framegraph
    local window
    window=$(<attempt.log)
    xdotool windowmove "$window" 0 0 windowfocus --sync "$window" key space key r

    xdotool windowsize "$window" 320 90 key s
    eventually "the left half is the still picture" shows 0
    eventually "the right half is too" shows 160
    xdotool key 7 key 8
    eventually "exposure and tone mapping are off on the left alone" changed
    xdotool key 1 key 2 key 3 key 4 key 5 key 6 windowsize "$window" 33 201 sleep 0.5
    xdotool key 1 key 2 key 3 key 4 key 5 key 6 key 7 key 8 key s windowsize "$window" 160 90
    eventually "the resized window is the still picture" shows 0

    xdotool key Escape
    local running=$child
    child=
    wait "$running"
}

"test_$2" "${@:3}"
