# HPC Pack commands, called by backend/schedulers/hpcpack. Each takes the head node first.

function Invoke-Hpc($headNode, [string[]]$command) {
    Invoke-Program ($command + @(if ($headNode) { "/scheduler:$headNode" }))
}

# HPC Pack prints dates in the host's locale and time zone, so they are converted to numbers here.
function Send-Job($block) {
    foreach ($line in $block.Trim().Split("`n")) {
        $time = [DateTime]::MinValue
        $isTime = $line -match '^(\w+Time|HoldUntil)\s*:\s*(.+)$' -and [DateTime]::TryParse($Matches[2], [ref]$time) -and $time.Year -gt 1970
        if (-not $isTime) { Send-Text "$line`n" }
        elseif ($Matches[1] -eq 'HoldUntil') { Send-Text "IsHeld : $($time -gt [DateTime]::Now)`n" }
        else { Send-Text "$($Matches[1]) : $(([DateTimeOffset]$time).ToUnixTimeSeconds())`n" }
    }
    Send-Text "`n"
}

# The list has no times, holds or job types, so each job is also viewed, newest first, within a poll's time limit.
function bd_hpc_list($headNode) {
    $list = Invoke-Hpc $headNode (@('job', 'list', '/format:list') + $args)
    if ($list.Status -ne 0) { return Send-Reply $list }
    Send-Text $list.Errors $bdErrors
    $stopwatch = [Diagnostics.Stopwatch]::StartNew()
    $blocks = @($list.Output -split '\n\s*\n')
    [Array]::Reverse($blocks)
    foreach ($block in $blocks) {
        $view = if ($stopwatch.Elapsed.TotalSeconds -lt 10 -and $block -match '(?m)^(?:Job )?Id\s*:\s*(\d+)') {
            Invoke-Hpc $headNode 'job', 'view', $Matches[1], '/detailed:true'
        }
        Send-Job $(if ($view -and $view.Status -eq 0) { $view.Output -replace '\n\s*\n', "`n" } else { $block })
    }
}

function bd_hpc_view($headNode) {
    $stopwatch = [Diagnostics.Stopwatch]::StartNew()
    foreach ($id in $args) {
        if ($stopwatch.Elapsed.TotalSeconds -gt 30) { break }
        $view = Invoke-Hpc $headNode 'job', 'view', $id, '/detailed:true'
        if ($view.Status -eq 0) { Send-Job ($view.Output -replace '\n\s*\n', "`n") } else { Send-Reply $view }
    }
}

function bd_hpc_act($headNode, $verb, $change) {
    foreach ($id in $args) { Send-Reply (Invoke-Hpc $headNode (@('job', $verb, $id) + @(if ($change) { $change }))) }
}

function bd_hpc_nodes($headNode) {
    Send-Reply (Invoke-Hpc $headNode 'node', 'listcores')
    Send-Text "`0"
    Send-Reply (Invoke-Hpc $headNode 'node', 'list', '/format:list')
}

# The arguments are those of "job new", the word "then", and those of "job add". Returns the reply.
function bd_hpc_submit($directory, $headNode, $jobFile, $hold) {
    $separatorIndex = [Array]::IndexOf($args, 'then')
    $taskOptions = @($args | Select-Object -Skip ($separatorIndex + 1))
    $reply = Invoke-Hpc $headNode (@('job', 'new') + @(if ($jobFile) { "/jobfile:$jobFile" }) + @($args | Select-Object -First $separatorIndex))
    if ($reply.Status -ne 0 -or $reply.Output -notmatch 'ID: (\d+)') {
        $reply.Status = [Math]::Max($reply.Status, 1)
        return $reply
    }
    $id = $Matches[1]
    $log = Join-Name $directory 'scheduler.log'
    $isSweep = [bool]($taskOptions -like '/parametric:*')
    # A sweep's tasks would contend for the log file. In its command, * is the index placeholder.
    $reply = Invoke-Program (@('job', 'add', $id) + @(if ($headNode) { "/scheduler:$headNode" }) + $taskOptions +
        @(if (-not $isSweep) { "/stderr:$log" }) +
        @('powershell', '-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-File', (Join-Name $directory '.batchdeck/job.ps1')) +
        @(if ($isSweep) { '*' }))
    if ($reply.Status -eq 0) { $reply = Invoke-Hpc $headNode (@('job', 'submit', "/id:$id") + @(if ($hold) { $hold })) }
    if ($reply.Status -eq 0) { return $reply }
    # The scheduler may have accepted the job anyway.
    $view = Invoke-Hpc $headNode 'job', 'view', $id
    if ($view.Output -match '(?m)^Stat(e|us)\s*:\s*(Submitted|\w*Validati|Queued|Running|Finish)') {
        return @{Status = 0; Output = "Job has been submitted. ID: $id." }
    }
    $cancel = Invoke-Hpc $headNode 'job', 'cancel', $id
    if ($cancel.Status -ne 0 -and $view.Status -ne 0) { $reply.Status = 124 }
    $reply
}
