function [reductions, variables] = batchdeck_prepare_reductions(reductions, variables)
% Replaces a parfor loop's reduction variables with each chunk's initial value. Each reduction then has its value
% before the loop, and merge_chunk(value, results), which merges the results of the next chunk.
reductions = reshape(reductions, 1, []);
for k = 1:numel(reductions)
    reduction = reductions{k};
    if ~isfield(variables, reduction.name)
        batchdeck_reject_variable(reduction.name, 'it has no value before the loop', 'Give it one.');
    end
    reduction.value = variables.(reduction.name);
    reduction.steps = sprintf('batchdeck_steps%d', k);
    reduction.is_arithmetic = any(strcmp(reduction.start, {'zero', 'one'}));
    is_exact = reduction.is_arithmetic && isinteger(reduction.value);
    if is_exact && isempty(reduction.formulas)
        reject_integers(reduction);
    end
    variables.(sprintf('batchdeck_is_recording%d', k)) = is_exact || strcmp(reduction.start, 'nothing');
    reduction.start = get_initial_value(reduction.start, reduction.value);
    variables.(reduction.name) = reduction.start;
    variables.(reduction.steps) = {};
    reduction.merge_chunk = @(value, results) merge_chunk(reduction, value, results);
    reductions{k} = reduction;
end
end

function start = get_initial_value(kind, value)
switch kind
    case 'zero'
        start = 0;
        if issparse(value) && ~isscalar(value)
            start = sparse(size(value, 1), size(value, 2));
        end
    case 'one'
        start = 1;
    case 'empty'
        start = value([]);
    case 'same'
        start = value;
    otherwise
        start = [];
end
end

function value = merge_chunk(reduction, value, results)
partial_result = results.(reduction.name);
if ~(isequaln(partial_result, reduction.start) && strcmp(class(partial_result), class(reduction.start)))
    if reduction.is_arithmetic && (isinteger(partial_result) || isinteger(value))
        reject_integers(reduction);
    elseif iscell(partial_result) ~= iscell(value) && ~isempty(value)
        batchdeck_reject_variable(reduction.name, 'cells and other values are joined in it', 'Start it as a cell array.');
    end
    value = reduction.merge(value, partial_result);
end
steps = results.(reduction.steps);
for k = 1:numel(steps)
    value = reduction.formulas{steps{k}{1}}(value, steps{k}{2:end});
end
end

function reject_integers(reduction)
batchdeck_reject_variable(reduction.name, 'it takes integers, which round and saturate in an order that cannot be kept here', ...
    'Use double, or start it as an integer and update it only outside inner loops.');
end
