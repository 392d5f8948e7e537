# shellcheck shell=bash disable=SC2154
# A Kerberos realm on port +19, with a key for the SSH server and one for the user.
# `cluster` sets $cluster, $port and $user.

start_kerberos() {
    command -v krb5kdc >/dev/null && command -v kadmin.local >/dev/null || return 0
    export KRB5_CONFIG=$cluster/etc/krb5.conf KRB5_KDC_PROFILE=$cluster/etc/krb5.conf
    export KRB5_KTNAME=$cluster/etc/host.keytab KRB5RCACHETYPE=none
    cat >etc/krb5.conf <<END
[libdefaults]
default_realm = LAB
dns_lookup_kdc = false
dns_lookup_realm = false
dns_canonicalize_hostname = false
qualify_shortname = ""
rdns = false
[realms]
LAB = {
    kdc = 127.0.0.1:$((port + 19))
    kdc_listen = 127.0.0.1:$((port + 19))
    kdc_tcp_listen = 127.0.0.1:$((port + 19))
    database_name = $cluster/state/principals
    key_stash_file = $cluster/state/stash
}
[logging]
default = STDERR
END
    {
        kdb5_util create -s -P "$(generate_hex 12)"
        kadmin.local addprinc -randkey host/127.0.0.1
        kadmin.local ktadd -k "$KRB5_KTNAME" host/127.0.0.1
        kadmin.local addprinc -randkey "$user"
        kadmin.local ktadd -k "$cluster/user.keytab" "$user"
    } >log/realm.log 2>&1
    start_daemon kdc krb5kdc -n
    wait_until Kerberos is_listening $((port + 19))
}
