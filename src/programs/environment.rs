use std::ffi::OsString;

/// Separated by blanks.
const COMMON: &str = "HOME PATH USER LOGNAME SHELL LANG LC_* TZ TMPDIR XDG_* DBUS_SESSION_BUS_ADDRESS \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS \
    SYSTEMROOT SYSTEMDRIVE COMSPEC PATHEXT USERPROFILE USERNAME APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES TEMP TMP \
    VOLTA_HOME ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR";

/// Those of our variables that any program needs, and those in `more`: in any case, and a final `*` stands for any ending.
pub fn inherited<'a>(more: impl Iterator<Item = &'a str>) -> Vec<(OsString, OsString)> {
    let allowed: Vec<_> = COMMON.split_whitespace().chain(more).map(str::to_uppercase).collect();
    let is_allowed = |name: String| {
        allowed.iter().any(|pattern| pattern.strip_suffix('*').map_or(name == *pattern, |head| name.starts_with(head)))
    };
    std::env::vars_os().filter(|(name, _)| is_allowed(name.to_string_lossy().to_uppercase())).collect()
}
