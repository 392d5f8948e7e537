# The remote shell on Windows; backend/remote/powershell.cpp is its client. A request calls the
# function bd_NAME, which does what resources/shell/NAME.sh does, and may set $script:bdStatus.
$bdOutput = [Console]::OpenStandardOutput()
$bdErrors = [Console]::OpenStandardError()

function Send-Text($text, $stream = $bdOutput) {
    $bytes = $bdUtf8.GetBytes([string]$text)
    $stream.Write($bytes, 0, $bytes.Length)
}

# Returns the number of bytes copied.
function Copy-Bytes($source, $destination, [long]$maxBytes) {
    $buffer = New-Object byte[] 65536
    for ($copiedCount = [long]0; $copiedCount -lt $maxBytes; $copiedCount += $count) {
        $count = $source.Read($buffer, 0, [Math]::Min([long]$buffer.Length, $maxBytes - $copiedCount))
        if ($count -eq 0) { break }
        $destination.Write($buffer, 0, $count)
    }
    $copiedCount
}

function Send-Failure($failure) {
    Send-Text ($failure.Exception.GetBaseException().Message + "`n") $bdErrors
    $script:bdStatus = 2
}

function Complete-Request($marker) {
    Send-Text "$marker $bdStatus`n"
    $bdOutput.Flush()
    Send-Text "$marker`n" $bdErrors
    $bdErrors.Flush()
}

function Invoke-Request($name, [object[]]$arguments, $bdInput, $bdVariables) {
    if (-not (Test-Path "function:bd_$name")) { throw 'That cannot be done on a Windows host.' }
    $null = & "bd_$name" @arguments
}

# Runs a program and waits for it to exit. Its output is in the console's code page.
function Invoke-Program([string[]]$command) {
    $process = Start-Program $command
    if (-not $process) { return @{Status = 127; Output = ''; Errors = "$($command[0]) was not found`n" } }
    $errors = $process.StandardError.ReadToEndAsync()
    $output = $process.StandardOutput.ReadToEnd()
    $process.WaitForExit()
    # Windows exit codes have a wider range, and could be mistaken for signals.
    $status = if ($process.ExitCode -in 0..123) { $process.ExitCode } else { 1 }
    @{Status = $status; Output = $output.Replace("`r", ''); Errors = $errors.Result.Replace("`r", '') }
}

function Send-Reply($reply) {
    Send-Text $reply.Output
    Send-Text $reply.Errors $bdErrors
    if ($reply.Status -ne 0) { $script:bdStatus = $reply.Status }
}

function bd_program { Send-Reply (Invoke-Program $args) }
function bd_nothing {}
function bd_modules {}
function bd_whoami { Send-Text "$([Environment]::UserName)`n$([Environment]::MachineName)`n" }
function bd_which { foreach ($name in $args) { Find-Program $name | ForEach-Object { Send-Text "$_`n" } } }

function bd_log($path, [long]$offset, [long]$maxBytes, $mode) {
    if (-not [IO.File]::Exists($path)) { return Send-Text "0 0 missing`n" }
    $file = Open-SharedFile $path
    try {
        $size = $file.Length
        if ($offset -gt $size) { $offset = 0 }
        if ($mode -eq 'tail' -and $size - $offset -gt $maxBytes) { $offset = $size - $maxBytes }
        Send-Text "$offset $size`n"
        $file.Position = $offset
        Copy-Bytes $file $bdOutput ([Math]::Min($maxBytes, $size - $offset))
    } finally { $file.Dispose() }
}

function bd_search_log($path, $text, [int]$maxLines) {
    Select-String -LiteralPath $path -SimpleMatch -Pattern $text -Encoding UTF8 | Select-Object -Last $maxLines |
        ForEach-Object { Send-Text "$($_.LineNumber):$($_.Line.Substring(0, [Math]::Min($_.Line.Length, 2000)))`n" }
}

function bd_last_lines($path, [int]$count) {
    if (-not [IO.File]::Exists($path)) { return }
    $file = Open-SharedFile $path
    try {
        $offset = if ($count -eq 0) { $file.Length } else { [Math]::Max($file.Length - 1, 0) }
        for (; $count -gt 0 -and $offset -gt 0; $offset--) {
            $file.Position = $offset - 1
            if ($file.ReadByte() -eq 10 -and --$count -eq 0) { break }
        }
        Send-Text "$offset`n"
    } finally { $file.Dispose() }
}

function bd_input_line($path, [int]$number) {
    $lines = (Read-Text $path).Split("`n")
    Send-Text "$($lines[0])`n$($lines[$number - 1])`n"
}

function bd_list_folder($directory) {
    $entries = (New-Object IO.DirectoryInfo $directory).GetFileSystemInfos() | Where-Object { $_.Name[0] -ne '.' } | Select-Object -First 5000
    Send-Text "$HOME`0$directory`0".Replace('\', '/')
    foreach ($entry in $entries) { Send-Text "$(if ($entry -is [IO.DirectoryInfo]) { 'd' } else { 'f' })$($entry.Name)`0" }
}
