function varargout = batchdeck_apply(task)
% Runs on the cluster, as the function of a job that submit_calls has made.
saved = load(fullfile(getenv('BATCHDECK_FOLDER'), 'batchdeck_calls.mat'));
if nargin == 0
    task = 1;
end
[varargout{1:nargout}] = feval(saved.f, saved.inputs{task}{:});
end
