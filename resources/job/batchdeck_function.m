function [name, output_count, extra_arguments, order] = batchdeck_function()
% Adds the file that the BATCHDECK_ variables name to the path. output_count is the number of outputs to request,
% or empty for a script. extra_arguments follow a task's input. order indexes a task's
% parameters followed by those arguments; without parameters, it is ':'.
batchdeck_exit_if_forked(); % records this process
job_directory = getenv('BATCHDECK_FOLDER');
file = getenv('BATCHDECK_FILE');
if file(1) ~= '/'
    file = fullfile(job_directory, file);
end
[file_directory, name] = fileparts(file);
addpath(file_directory);
if ~isempty(getenv('BATCHDECK_ROLE'))
    addpath([job_directory '/.batchdeck/labs']);
end
name = batchdeck_use_staged(name);
batchdeck_profile('switch', ~isempty(getenv('BATCHDECK_PROFILE_CODE')));
job_arguments = eval(['{' getenv('BATCHDECK_ARGS') '}']);
extra_arguments = {};
if batchdeck_is_script(file)
    output_count = [];
elseif isempty(job_arguments)
    output_count = min(abs(nargout(name)), 1);
else
    output_count = job_arguments{1};
end
if numel(job_arguments) > 1
    extra_arguments = reshape(job_arguments{2}, 1, []);
end
order = ':';
if ~isempty(output_count) && ~isempty(getenv('BATCHDECK_PARAMETERS'))
    order = batchdeck_order_arguments(file, numel(extra_arguments));
end
end
