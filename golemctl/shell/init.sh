# Runs a program under golemd where that makes no difference to it, and otherwise as `command` would.
function golemd_run {
    if [ -t 0 ] && [ -t 1 ] && [ -t 2 ] && [ -z "${GOLEMD_SESSION_ID-}" ]; then
        if @GOLEMCTL@ shell-run --check -- "$@" 2>/dev/null; then
            @GOLEMCTL@ shell-run -- "$@"
            return
        else
            case $? in
                3) ;;
                130) return 130 ;;
                *) printf 'golemctl: it does not start, so %s runs without golemd; install it again\n' "$1" >&2 ;;
            esac
        fi
    fi
    command "$@"
}

# An alias that calls the name reaches the function by itself. One that gives a path, or `command`, is led there.
function golemd_define {
    typeset -f -- "$1" >/dev/null || eval "function $1 { golemd_run '$1' \"\$@\"; }"
    set -- "$1" "$2 " ""
    while case ${2%% *} in *[\"\'\(]*) false ;; [A-Za-z_]*=*) ;; *) false ;; esac; do
        set -- "$1" "${2#* }" "$3${2%% *} "
    done
    case $2 in
        "command $1 "*) alias -- "$1=$3golemd_run ${2:8:-1}" ;;
    esac
    case ${2%% *} in
        *=*) ;;
        */"$1" | */"$1"[\"\']) alias -- "$1=$3golemd_run ${2% }" ;;
    esac
}
