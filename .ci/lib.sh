# shellcheck shell=bash
# Shared by the checks. Gives each a $scratch folder, which is removed when it ends.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
scratch=$(mktemp -d)
trap clean_up EXIT

clean_up() {
  if [[ -d $scratch/gnupg ]]; then
    gpgconf --homedir "$scratch/gnupg" --kill all || true
  fi
  rm -rf "$scratch"
}

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# same WHAT EXPECTED ACTUAL
same() {
  diff <(echo "$2") <(echo "$3") >&2 || fail "$1: not as expected ('<' is missing, '>' should not be there)"
}

# Installs a Debian package, where there is apt and the right to use it.
apt_install() {
  local sudo=()
  ((EUID == 0)) || sudo=(sudo -n)
  if ! { command -v apt-get >/dev/null &&
    "${sudo[@]}" apt-get -qq update &&
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$1"; } >&2; then
    fail "needs $1 and could not install it: install it, and run this again"
  fi
}

# need COMMAND PACKAGE
need() {
  command -v "$1" >/dev/null || apt_install "$2"
}

# find_jdk OLDEST NEWEST: prints the home of a JDK in that range of feature versions.
find_jdk() {
  local name home version homes=()
  for name in "${!JAVA_HOME@}"; do
    homes+=("${!name}")
  done
  for home in "${homes[@]}" /usr/lib/jvm/* ~/.sdkman/candidates/java/* ~/.jdks/*; do
    [[ -x $home/bin/javac && -f $home/release ]] || continue
    version=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$home/release")
    if ((version >= $1 && version <= $2)); then
      echo "$home"
      return
    fi
  done
  return 1
}

# Copies the working tree, without anything built, to a new folder.
copy_project() {
  mkdir -p "$1"
  tar -C "$root" --exclude=.git --exclude=target -cf - . | tar -C "$1" --no-same-permissions -xf -
}

# Runs Maven, and shows its output only if it fails.
maven() {
  mvn -B -ntp "$@" >"$scratch/maven.log" 2>&1 || {
    cat "$scratch/maven.log" >&2
    fail "failed: mvn $*"
  }
}

# Makes a local Maven repository that links to everything in the usual one but this project's own artifacts.
# So little is downloaded twice, an earlier install cannot stand in for this one, and this one is left nowhere.
throwaway_repository() {
  local usual folder entry
  maven -f "$root" -N org.apache.maven.plugins:maven-help-plugin:3.5.1:evaluate \
    -Dexpression=settings.localRepository -Doutput="$scratch/usual-repository"
  usual=$(<"$scratch/usual-repository")
  mkdir -p "$1/io/github/v5adapters"
  for folder in . io io/github; do
    for entry in "$usual/$folder"/*; do
      if [[ -e $entry && ! -e $1/$folder/${entry##*/} ]]; then
        ln -s "$entry" "$1/$folder/"
      fi
    done
  done
}
