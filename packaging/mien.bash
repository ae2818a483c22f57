# shellcheck shell=bash
# Completion for bash. The program itself says what may come next, so this cannot go stale.
_mien() {
  local line typed=$2 kind=
  COMPREPLY=()
  while IFS= read -r line; do
    case $line in
      :files) kind='file' ;;
      :folders) kind=directory ;;
      *) COMPREPLY+=("${line%%$'\t'*}") ;;
    esac
  done < <("${1/#\~/$HOME}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
  [[ $kind ]] || return 0
  compopt -o filenames 2>/dev/null
  while IFS= read -r line; do COMPREPLY+=("$line"); done < <(compgen -A "$kind" -- "$typed")
}
complete -F _mien mien
