function array = subsasgn(~, ~, ~) %#ok<STOUT>
batchdeck_refuse_operation('Indexing');
end
