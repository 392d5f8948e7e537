function array = codistributed(full_array, codistributor, is_part)
% An array that is split over the labs, as represented on one lab.
% codistributed(ARRAY [, CODISTRIBUTOR]) splits a replicated array, and codistributed.build(PART, CODISTRIBUTOR)
% joins their parts. With is_part, which is for build, the first two arguments are stored unchanged.
if nargin == 0
    [full_array, codistributor] = deal([]);
elseif nargin < 3 || ~isequal(is_part, true)
    if nargin == 1
        codistributor = codistributor1d();
    end
    codistributor = batchdeck_apply_defaults(codistributor, size(full_array), numlabs());
    full_array = batchdeck_extract_part(codistributor, full_array, labindex());
end
array = class(struct('part', {full_array}, 'split', {{codistributor}}), 'codistributed', batchdeck_split_array());
end
