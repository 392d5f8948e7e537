# Files are transferred in GNU tar format. Windows before Server 2019 has no tar.

function Get-Padding([long]$size) { (512 - $size % 512) % 512 }

function Send-Zeros([long]$count) {
    $zeros = New-Object byte[] ([Math]::Min($count, 65536))
    for (; $count -gt 0; $count -= $zeros.Length) { $bdOutput.Write($zeros, 0, [Math]::Min($count, [long]$zeros.Length)) }
}

function Send-Header([byte[]]$name, [long]$size, $type) {
    $header = New-Object byte[] 512
    [Array]::Copy($name, $header, [Math]::Min($name.Length, 100))
    $fields = "0000644`0" + "0000000`0" * 2 + [Convert]::ToString($size, 8).PadLeft(12, '0') + "00000000000`0" + ' ' * 8 + $type
    $bdUtf8.GetBytes($fields).CopyTo($header, 100)
    $bdUtf8.GetBytes("ustar  `0").CopyTo($header, 257)
    $sum = 0
    foreach ($byte in $header) { $sum += $byte }
    $bdUtf8.GetBytes([Convert]::ToString($sum, 8).PadLeft(6, '0') + "`0").CopyTo($header, 148)
    $bdOutput.Write($header, 0, 512)
}

# $names are relative to $directory.
function Send-Archive($directory, $names) {
    foreach ($name in $names) {
        $file = Open-SharedFile ([IO.Path]::Combine($directory, $name))
        try {
            $size = $file.Length
            if ($size -ge 64GB) { throw "$name is larger than the limit of 64 GiB" }
            $bytes = $bdUtf8.GetBytes($name)
            if ($bytes.Length -ge 100) {
                Send-Header $bdUtf8.GetBytes('././@LongLink') ($bytes.Length + 1) 'L'
                Send-Text $name
                Send-Zeros (1 + (Get-Padding ($bytes.Length + 1)))
            }
            Send-Header $bytes $size '0'
            Send-Zeros ($size - (Copy-Bytes $file $bdOutput $size) + (Get-Padding $size))
        } finally { $file.Dispose() }
    }
    Send-Zeros 1024
}

function Read-Size($header) {
    if ($header[124] -lt 128) { return [Convert]::ToInt64($bdUtf8.GetString($header, 124, 12).Trim("`0", ' '), 8) }
    $size = [long]0
    foreach ($byte in $header[128..135]) { $size = $size * 256 + $byte }
    $size
}

# Reads the archive from the shell's input, as lines of base64.
function Receive-Archive($directory) {
    $spool = New-Object IO.FileStream ([IO.Path]::Combine($directory, '.archive')), 'CreateNew', 'ReadWrite', 'None', 65536, 'DeleteOnClose'
    try {
        while ($null -ne ($line = [Console]::In.ReadLine())) {
            $bytes = [Convert]::FromBase64String($line)
            $spool.Write($bytes, 0, $bytes.Length)
        }
        $spool.Position = 0
        $reader = New-Object IO.BinaryReader $spool
        $longName = $null
        while (($header = $reader.ReadBytes(512)).Length -eq 512 -and $header[0] -ne 0) {
            $size = Read-Size $header
            $name = if ($longName) { $longName } else { $bdUtf8.GetString($header, 0, 100).Split([char]0)[0] }
            $longName = if ($header[156] -eq [char]'L') { $bdUtf8.GetString($reader.ReadBytes($size)).TrimEnd([char]0) }
            if ($header[156] -in [char]'2', [char]'K') { throw "Windows cannot take the broken symbolic link $name" }
            if (-not $longName) { Save-Entry $spool $directory $name $size ($header[156] -eq [char]'5') }
            $spool.Position += Get-Padding $size
        }
    } finally { $spool.Dispose() }
}

function Save-Entry($spool, $directory, $name, [long]$size, $isDirectory) {
    if ($name -match '[\\:*?"<>|]|[. ](/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d)(\.|/|$)') { throw "Windows does not allow the name $name" }
    $path = [IO.Path]::Combine($directory, $name)
    $null = [IO.Directory]::CreateDirectory($(if ($isDirectory) { $path } else { [IO.Path]::GetDirectoryName($path) }))
    if ($isDirectory) { return }
    # Two names that differ only in case would be one file.
    $file = Open-SharedFile $path 'CreateNew' 'Write'
    try { if ((Copy-Bytes $spool $file $size) -lt $size) { throw 'The archive broke off' } } finally { $file.Dispose() }
}
