function codistributor = getCodistributor(array)
codistributor = array.split{1};
end
