function value = subsref(array, subscripts)
% Octave reads codistributed.build(...) as a call of the constructor without arguments, followed by these subscripts.
if ~isempty(array.split{1}) || numel(subscripts) ~= 2 || ~isequal(subscripts(1).subs, 'build')
    batchdeck_refuse_operation('Indexing');
end
value = batchdeck_build(subscripts(2).subs{:});
end
