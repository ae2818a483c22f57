#compdef mien
# Completion for zsh. The program itself says what may come next, so this cannot go stale.
local line kind found=1
local -a candidates
for line in ${(f)"$(${~words[1]} --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"}; do
  case $line in
    :*) kind=$line ;;
    *) candidates+=("${${line//:/\\:}/$'\t'/:}") ;;
  esac
done
_describe mien candidates && found=0
compset -P '--[^=]#='
case $kind in
  :files) _files && found=0 ;;
  :folders) _files -/ && found=0 ;;
esac
return found
