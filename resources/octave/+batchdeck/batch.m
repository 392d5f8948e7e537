function job = batch(function_or_script, varargin)
% job = batchdeck.batch(@f, NOUT, {ARG, ...}, OPTION, VALUE, ...) calls a function on a cluster.
% job = batchdeck.batch('script', OPTION, VALUE, ...) runs a script there, with your variables.
%
% Options: Profile, Pool (workers for parfor and spmd), Labs (for a parallel job), AttachedFiles, CurrentFolder,
% Workspace (a struct, for a script), Name, and Time (such as '2h').
if ischar(function_or_script) && (isempty(varargin) || ischar(varargin{1}))
    variables = evalin('caller', batchdeck.internal.workspace_query(evalin('caller', 'who()')));
    evalin('caller', 'clear ans');
    job = batchdeck.internal.submit_script(function_or_script, variables, varargin);
    return
elseif isempty(varargin) || ~isnumeric(varargin{1})
    error('Give the number of outputs after the function, as in batchdeck.batch(@f, 1, {x}).');
elseif numel(varargin) < 2 || ~iscell(varargin{2})
    varargin = [varargin(1), {{}}, varargin(2:end)];
end
job = batchdeck.internal.submit_calls(function_or_script, varargin{1}, varargin(2), varargin(3:end), {});
end
