function value = subsref(~, ~) %#ok<STOUT>
batchdeck_refuse_operation('Indexing');
end
